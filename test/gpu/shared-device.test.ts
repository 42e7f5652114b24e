// An app that has its own GPUDevice, and trades buffers with the library.
import * as tf from "eagerflow";
import { beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { hostGpu } from "../support/gpu.ts";
import { hasGpu, status } from "../support/index.ts";

const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [0x01, 0x04, 0x08, 0x80];

async function newDevice(): Promise<GPUDevice> {
  return (await (await hostGpu()).requestAdapter()).requestDevice();
}

describe.runIf(hasGpu)("on the app's own device", () => {
  let device: GPUDevice;
  beforeAll(async () => {
    device = await newDevice();
  });
  beforeEach(() => tf.init({ gpu: device }));

  function bufferOf(values: number[], usage = STORAGE | COPY_SRC | COPY_DST): GPUBuffer {
    const buffer = device.createBuffer({ size: 4 * values.length, usage });
    write(buffer, values);
    return buffer;
  }

  function write(buffer: GPUBuffer, values: number[]): void {
    device.queue.writeBuffer(buffer, 0, new Float32Array(values));
  }

  /** The copy is submitted before this returns. */
  async function contentsOf(buffer: GPUBuffer, length = buffer.size / 4): Promise<number[]> {
    const staging = device.createBuffer({ size: 4 * length, usage: MAP_READ | COPY_DST });
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(buffer, 0, staging, 0, 4 * length);
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(MAP_READ);
    return [...new Float32Array(staging.getMappedRange())];
  }

  test("ops run there, and the device that init opened can be given back to it", async () => {
    expect([tf.getBackend(), tf.gpuDevice() === device]).toEqual(["webgpu", true]);
    await tf.init({ device: "GPU", gpu: await hostGpu() });
    const earlier = tf.range(0, 4);
    await tf.init({ gpu: tf.gpuDevice() });
    expect(earlier.add(1).shape).toEqual([4]);
    expect(earlier.add(1).dataToGPU().buffer.size).toBeGreaterThanOrEqual(16);
  });

  test("without zeroCopy the app may change or destroy its buffer at once", async () => {
    const buffer = bufferOf([1, 2, 3, 4], COPY_SRC | COPY_DST);
    const doubled = tf.tensor({ buffer }, [2, 2]).mul(2);
    write(buffer, [0, 0, 0, 0]);
    buffer.destroy();
    expect(await doubled.array()).toEqual([
      [2, 4],
      [6, 8],
    ]);
  });

  test("with zeroCopy the tensor is the buffer, and no memory is taken", () => {
    const buffer = bufferOf([1, 2, 3, 4]);
    const { bytesInUse } = tf.statistics();
    tf.tidy(() => {
      expect(tf.tensor({ buffer, zeroCopy: true }).dataToGPU().buffer).toBe(buffer);
      expect(tf.statistics().bytesInUse).toBeLessThanOrEqual(bytesInUse);
    });
  });

  test.each([1, 4, 6, 64, 20_004])("a lent buffer of %i values is read in order and never written", async (length) => {
    const values = Array.from({ length }, (_, at) => at);
    const buffer = bufferOf(values);
    const destroy = vi.spyOn(buffer, "destroy");
    const results = [0, 1, 2].map((round) => {
      write(
        buffer,
        values.map((value) => value + round),
      );
      return tf.tidy(() => tf.tensor({ buffer, zeroCopy: true }).mul(2).add(1));
    });
    // These would take the buffer if it had joined the pool.
    await tf.range(0, length).neg().data();
    for (const [round, result] of results.entries()) {
      expect(await result.array()).toEqual(values.map((value) => 2 * (value + round) + 1));
    }
    expect(await contentsOf(buffer)).toEqual(values.map((value) => value + 2));
    expect(destroy).not.toHaveBeenCalled();
  });

  test("a buffer that ends inside a vector is copied, since kernels read whole vectors", async () => {
    const buffer = bufferOf([3]);
    const scaled = tf.tidy(() => tf.range(0, 65_536).mul(tf.tensor({ buffer, zeroCopy: true })));
    expect((await scaled.data())[5]).toBe(15);
    const longer = bufferOf([1, 2, 3, 4, 5]);
    tf.tidy(() => expect(tf.tensor({ buffer: longer, zeroCopy: true }).dataToGPU().buffer === longer).toBe(false));
  });

  test("what follows a lent buffer in a tidy is still one kernel with one output", async () => {
    const buffer = bufferOf([1, 2, 3, 4]);
    const { kernels } = await tf.profile(() => tf.tidy(() => tf.tensor({ buffer, zeroCopy: true }).exp().add(1).log()));
    expect(kernels).toMatchObject([{ name: "Exp+AddV2+Log", tensorsAdded: 1 }]);
  });

  test("views, variables and fused-away tensors keep their values once the buffer has gone back", async () => {
    const buffer = bufferOf([1, 2, 3, 4]);
    const lent = tf.tensor({ buffer, zeroCopy: true });
    const [view, variable, fusedAway] = [lent.reshape([4, 1]), tf.variable(lent), lent.mul(2)];
    await fusedAway.add(1).data();
    lent.dispose();
    write(buffer, [9, 9, 9, 9]);
    variable.assignAdd(tf.ones([4]));
    expect([...(await view.data())]).toEqual([1, 2, 3, 4]);
    expect(await variable.array()).toEqual([2, 3, 4, 5]);
    expect(await fusedAway.array()).toEqual([2, 4, 6, 8]);
    expect(await contentsOf(buffer)).toEqual([9, 9, 9, 9]);
  });

  test("dataToGPU's buffer is ready for the app's next submit, and outlives the tensor", async () => {
    const variable = tf.variable(tf.range(0, 5).square().sub(3));
    const { buffer, tensorRef } = variable.dataToGPU();
    const atOnce = contentsOf(buffer, 5);
    await variable.assignAdd(tf.ones([5])).data();
    variable.dispose();
    expect([await atOnce, await contentsOf(buffer, 5)]).toEqual([0, 1].map(() => [-3, -2, 1, 6, 13]));
    tensorRef.dispose();
    expect(await contentsOf(tf.tensor([7, 8]).dataToGPU().buffer, 2)).toEqual([7, 8]);
  });

  test.each([false, true])("a buffer of another device fails only its own reads (zeroCopy: %s)", async (zeroCopy) => {
    const buffer = (await newDevice()).createBuffer({ size: 16, usage: STORAGE | COPY_SRC });
    const [bad, good] = [tf.tensor({ buffer, zeroCopy }).add(1), tf.range(0, 2).add(1)];
    await expect(bad.data()).rejects.toEqual(status("INVALID_ARGUMENT", "another GPUDevice"));
    expect(await good.array()).toEqual([1, 2]);
  });

  test.each([
    [() => tf.tensor({ buffer: bufferOf([1]) }, [2]), "INVALID_ARGUMENT", "does not fit"],
    [() => tf.tensor({ buffer: bufferOf([1], COPY_DST) }), "INVALID_ARGUMENT", "COPY_SRC"],
    [() => tf.tensor({ buffer: bufferOf([1], COPY_SRC | COPY_DST), zeroCopy: true }), "INVALID_ARGUMENT", "STORAGE"],
    [() => tf.tensor({ buffer: null }), "INVALID_ARGUMENT", "GPUBuffer"],
    [() => tf.tensor({ buffer: bufferOf([1, 2]) }, [1], "float64"), "INVALID_ARGUMENT", "float64"],
    [() => tf.tensor(["a"]).dataToGPU(), "INVALID_ARGUMENT", "string"],
    [() => tf.function((x) => x.dataToGPU())(tf.ones([1])), "FAILED_PRECONDITION", "traced"],
    [() => tf.raw.Where({ condition: tf.range(0, 9).greater(1) }).dataToGPU(), "FAILED_PRECONDITION", "ready"],
  ] as const)("%s is refused", (call, code, text) => {
    expect(call).toThrow(status(code, text));
  });

  test("once the app destroys its device, dataToGPU and init say so", async () => {
    const doomed = await newDevice();
    await tf.init({ gpu: doomed });
    doomed.destroy();
    await doomed.lost;
    expect(() => tf.range(0, 4).dataToGPU()).toThrow(status("UNAVAILABLE", "lost"));
    await expect(tf.init({ gpu: doomed })).rejects.toEqual(status("UNAVAILABLE", "lost"));
  });

  test("with only the CPU, it says how to get a GPU", async () => {
    await tf.init({ device: "CPU" });
    expect(tf.gpuDevice()).toBeUndefined();
    expect(() => tf.ones([1]).dataToGPU()).toThrow(status("FAILED_PRECONDITION", "tf.init"));
  });
});
