// The gradients of common ops in a graph, from an input of unknown shape.
export default async (c, log, h) => {
  const { s } = h;
  const I = c.TF_INT32;
  const g = c.TF_NewGraph();
  const x = h.placeholder(g, "x");
  let count = 0;
  const ints = (value) => h.constant(g, `c${count++}`, value, I);
  const floats = (value) => h.constant(g, `c${count++}`, value);
  const op = (type, inputs, attrs) => h.node(g, type, `n${count++}`, inputs, attrs);
  const image = op("Reshape", [x, ints([1, 2, 2, 1])]);
  const window = { strides: { ints: [1, 1, 1, 1] }, padding: "SAME" };
  const pool = { ...window, ksize: { ints: [1, 2, 2, 1] } };
  const cases = {
    MatMul: [[x, x], { transpose_a: true }],
    BatchMatMulV2: [[x, x]],
    BiasAdd: [[x, floats([1, 2])]],
    Softmax: [[x]],
    LogSoftmax: [[x]],
    SoftmaxCrossEntropyWithLogits: [
      [
        x,
        floats([
          [0, 1],
          [1, 0],
        ]),
      ],
    ],
    Pow: [[x, x]],
    RealDiv: [[floats([1, 2]), x]],
    Maximum: [[x, floats(2)]],
    Max: [[x, ints(0)]],
    Prod: [[x, ints(1)]],
    Cumsum: [[x, ints(1)]],
    Transpose: [[x, ints([1, 0])]],
    ConcatV2: [[[x, x], ints(1)]],
    Pack: [[[x, x]]],
    Unpack: [[x], { num: 2 }],
    Split: [[ints(1), x], { num_split: 2 }],
    Slice: [[x, ints([0, 1]), ints([2, 1])]],
    StridedSlice: [[x, ints([1]), ints([2]), ints([1])]],
    Pad: [
      [
        x,
        ints([
          [1, 0],
          [0, 1],
        ]),
      ],
    ],
    Tile: [[x, ints([2, 1])]],
    GatherV2: [[x, ints([1, 1]), ints(0)]],
    GatherNd: [[x, ints([[1, 0]])]],
    BroadcastTo: [[x, ints([3, 2, 2])]],
    ExpandDims: [[x, ints(0)]],
    SelectV2: [[op("Less", [x, floats(3)]), x, floats(0)]],
    Conv2D: [[image, op("Reshape", [x, ints([2, 2, 1, 1])])], window],
    MaxPool: [[image], pool],
    AvgPool: [[image], pool],
    L2Loss: [[x]],
  };
  const session = await h.session(g);
  const feeds = [[x, h.tensor([1, 2, 3, 5], c.TF_FLOAT, [2, 2])]];
  for (const [type, args] of Object.entries(cases)) {
    const slope = [null];
    c.TF_AddGradients(g, [op("Square", [op(type, ...args)])], 1, [x], 1, null, s, slope);
    log(type, h.failed() ? h.code() : await h.fetch(session, slope, feeds));
  }
};
