// What a graph knows of the outputs of common ops, from inputs that are known in part.
export default async (c, log, h) => {
  const I = c.TF_INT32;
  for (const known of [[-1, 4], null]) {
    const g = c.TF_NewGraph();
    let count = 0;
    const op = (type, inputs, attrs) => h.node(g, type, `n${count++}`, inputs, attrs);
    const ints = (value) => h.constant(g, `c${count++}`, value, I);
    const open = (shape, dtype) => h.placeholder(g, `p${count++}`, shape, dtype);
    const [x, axis, pair] = [open(known), open([], I), open([2], I)];
    const shape = op("Shape", [x]);
    const image = open(known && [-1, 8, -1, 3]);
    const window = { strides: { ints: [1, 2, 2, 1] }, padding: "VALID" };
    const cases = [
      ["MatMul", [x, open([4, 5])]],
      ["AddV2", [x, open([3, 1])]],
      ["AddN", [[x, open([3, -1])]]],
      ["BiasAdd", [open(known && [2, -1]), open([4])]],
      ["Reshape", [x, ints([-1, 2])]],
      ["Reshape", [x, pair]],
      ["Reshape", [open(null), shape]],
      ["Fill", [op("Pack", [[axis, ints(3)]]), open([])]],
      ["Fill", [op("ConcatV2", [[shape, ints([7])], ints(0)]), open([])]],
      ["Reshape", [x, op("Mul", [op("Neg", [ints([1, -1])]), ints([1, 2])])]],
      ["Sum", [x, op("Abs", [ints(-1)])]],
      ["Sum", [x, ints(0)]],
      ["Sum", [x, axis]],
      ["Sum", [x, axis], { keep_dims: true }],
      ["ArgMax", [x, axis]],
      ["ConcatV2", [[x, open([2, 4])], ints(1)]],
      ["ConcatV2", [[x, x], axis]],
      ["Pack", [[x, open([2, -1])]], { axis: 1 }],
      ["Split", [axis, x], { num_split: 2 }],
      ["Transpose", [x, pair]],
      ["Transpose", [x, ints([1, 0])]],
      ["Squeeze", [x]],
      ["Tile", [x, ints([2, 2])]],
      [
        "Pad",
        [
          x,
          ints([
            [1, 1],
            [1, 1],
          ]),
        ],
      ],
      ["Slice", [x, pair, ints([1, 2])]],
      ["StridedSlice", [x, ints([0, 1]), ints([0, 3]), ints([1, 1])], { shrink_axis_mask: 1 }],
      ["GatherV2", [x, pair, ints(0)]],
      ["OneHot", [pair, axis, open([]), open([])]],
      ["Range", [ints(0), ints(5), ints(2)]],
      ["Where", [x]],
      ["TopKV2", [x, ints(2)]],
      ["Softmax", [x]],
      ["Conv2D", [image, open([3, 3, 3, 6])], window],
      ["MaxPool", [image], { ...window, ksize: { ints: [1, 2, 2, 1] } }],
      ["RandomUniform", [shape], { dtype: { type: c.TF_FLOAT } }],
      ["Merge", [[x, open([2, 4])]]],
      ["EnsureShape", [x], { shape: { shape: [2, -1] } }],
    ];
    const outputs = cases.map(([type, ...args]) => {
      const output = op(type, ...args);
      log(type, h.shape(g, output));
      return output;
    });
    const copy = c.TF_NewGraph();
    const definition = h.buffer(h.written((buffer) => c.TF_GraphToGraphDef(g, buffer, h.s)));
    c.TF_GraphImportGraphDef(copy, definition, c.TF_NewImportGraphDefOptions(), h.s);
    log("imported", h.code());
    const changes = (output) => h.shape(g, output) !== h.shape(copy, h.find(copy, h.label(output)));
    log("changed by importing", outputs.filter((output) => output && changes(output)).length);
  }
};
