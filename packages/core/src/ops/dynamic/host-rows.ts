import {
  allocateHostData,
  type DType,
  type HostTensor,
  hostTensor,
  partCount,
  type Shape,
  sizeOf,
} from "../../tensor/index.ts";

export function hostVector(dtype: DType, values: ArrayLike<number>): HostTensor {
  return hostTensor(dtype, [values.length], values);
}

/** The slices of `input` at `picks` along `axis`, when it is read with `shape`. */
export function takeSlices(input: HostTensor, picks: ArrayLike<number>, axis = 0, shape: Shape = input.shape) {
  const outer = sizeOf(shape.slice(0, axis));
  const width = sizeOf(shape.slice(axis + 1)) * partCount(input.dtype);
  const taken = shape.with(axis, picks.length);
  const data = allocateHostData(input.dtype, sizeOf(taken));
  // A view costs about as much as copying this many elements one by one.
  const isBulk = width >= 24 && input.dtype !== "string";
  let end = 0;
  for (let block = 0; block < outer; block++) {
    for (let pick = 0; pick < picks.length; pick++) {
      const start = (block * shape[axis] + picks[pick]) * width;
      if (isBulk) (data as Uint8Array).set((input.data as Uint8Array).subarray(start, start + width), end);
      else for (let offset = 0; offset < width; offset++) data[end + offset] = input.data[start + offset];
      end += width;
    }
  }
  return { dtype: input.dtype, shape: taken, data };
}
