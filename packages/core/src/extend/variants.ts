// Lists and optionals, for kernels that work on their elements.
import { Optional } from "../graph/frames/optionals.ts";
import { TensorList } from "../graph/tensor-list.ts";
import { actual, type Tensor, VariableState, variantHandle, variantOf } from "../runtime/index.ts";
import { ensure } from "../tensor/index.ts";

/** Steps that wait until `tensor`, and whatever it holds, can be read. */
export function* arrivalOnHost(tensor: Tensor): Generator<Tensor, void, void> {
  yield tensor;
  const { resource } = actual(tensor.value);
  if (resource instanceof VariableState && resource.isInitialized) yield* arrivalOnHost(resource.current());
  if (resource instanceof Optional) for (const component of resource.components ?? []) yield* arrivalOnHost(component);
  if (resource instanceof TensorList) for (const item of resource.items) if (item) yield* arrivalOnHost(item.source);
}

/** A variant like those given, in which each element is `combine` of theirs. An unset element is passed over. */
export function zipVariants(handles: readonly Tensor[], combine: (elements: readonly Tensor[]) => Tensor): Tensor {
  if (handles[0].dtype !== "variant") return combine(handles);
  const variants = handles.map(variantOf);
  if (variants.every((variant) => variant instanceof Optional)) {
    const lists = variants.map(({ components }) => components ?? []);
    const isAlike = lists.every(({ length }) => length === lists[0].length);
    ensure(isAlike, () => "optionals must have the same number of components");
    const column = (index: number) => lists.map((components) => components[index]);
    return variantHandle(new Optional(variants[0].components?.map((_, index) => zipVariants(column(index), combine))));
  }
  const lists = handles.map((handle) => TensorList.of(handle, TensorList.of(handles[0]).type.dtype));
  const isAlike = lists.every(({ length }) => length === lists[0].length);
  ensure(isAlike, () => "lists must have the same length");
  const contents = lists.map(({ items }) => items);
  const items = contents[0].map((_, index) => {
    const present = lists.filter((_list, which) => contents[which][index]).map((list) => list.get(index, null));
    if (present.length === 0) return undefined;
    return { source: present.length < lists.length ? present[0] : zipVariants(present, combine) };
  });
  return lists[0].withItems(items).handle();
}
