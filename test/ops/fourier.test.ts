import * as tf from "eagerflow";
import { beforeAll, describe, expect, test } from "vitest";
import { devices, useDevice } from "../support/index.ts";
import { expectTrueGradients, sample } from "./differences.ts";

const { raw } = tf;
const partsOf = (length) => Float32Array.from({ length: 2 * length }, (_, at) => 11 * Math.sin(at * at));

function directBin(parts, bin) {
  const length = parts.length / 2;
  const sum = [0, 0];
  for (let at = 0; at < length; at++) {
    const angle = (-2 * Math.PI * ((at * bin) % length)) / length;
    sum[0] += parts[2 * at] * Math.cos(angle) - parts[2 * at + 1] * Math.sin(angle);
    sum[1] += parts[2 * at] * Math.sin(angle) + parts[2 * at + 1] * Math.cos(angle);
  }
  return sum;
}

describe.each(devices)("%s", (device) => {
  beforeAll(() => useDevice(device));

  test.each([17, 1001, 4099, 2 ** 17, 100003])("a transform of length %i is accurate, and inverts", async (length) => {
    const parts = partsOf(length);
    const spectrum = raw.FFT({ input: tf.tensor(parts, [length], "complex64") });
    const bins = await spectrum.data();
    for (const bin of [0, 1, length >> 1, length - 2]) {
      const [real, imaginary] = directBin(parts, bin);
      const error = Math.hypot(Number(bins[2 * bin]) - real, Number(bins[2 * bin + 1]) - imaginary);
      expect(error).toBeLessThan(2e-5 * Math.sqrt(length));
    }
    const restored = await raw.IFFT({ input: spectrum }).data();
    const worst = parts.reduce((most, part, at) => Math.max(most, Math.abs(part - Number(restored[at]))), 0);
    expect(worst).toBeLessThan(length < 10000 ? 1.5e-5 : 3e-5);
  });

  test("real transforms that crop their input have true gradients", async () => {
    const roundTrip = (input) => {
      const spectrum = raw.RFFT3D({ input, fft_length: [2, 3, 7] });
      return raw.IRFFT3D({ input: spectrum, fft_length: [2, 2, 4] });
    };
    await expectTrueGradients(roundTrip, [sample([2, 3, 3, 8], 1)], 1, 1e-4);
  });
});
