// One call of each friendly op that takes a float tensor and gives one, as the shape of its input and a function.
// They take the library as an argument, so that a test can watch each op.

const MATRIX = [2, 3];
const IMAGES = [1, 4, 4, 2];
const VOLUMES = [1, 2, 2, 2, 1];
const MARGINS = [
  [1, 0],
  [1, 1],
];

export function callsOf(tf) {
  const ones = (...shape) => tf.fill(shape, 0.5);
  const named = (names, shape, call) =>
    Object.fromEntries(names.split(" ").map((name) => [name, [shape, (x) => call(lookUp(name), x)]]));
  const lookUp = (path) => path.split(".").reduce((object, key) => object[key], tf);
  return {
    ...named(
      "abs acos asin asinh atan atanh cos cosh elu erf exp expm1 log log1p logSigmoid neg reciprocal relu relu6 rsqrt selu " +
        "sigmoid sin sinh softplus sqrt square tan tanh leakyRelu clone real sum prod mean max min logSumExp norm euclideanNorm " +
        "cumsum cumprod softmax logSoftmax transpose reverse expandDims squeeze diag ceil floor round sign step",
      MATRIX,
      (op, x) => op(x),
    ),
    ...named("add sub mul div divNoNan mod pow maximum minimum squaredDifference atan2 prelu", MATRIX, (op, x) =>
      op(x, [0.33, 0.47, 2]),
    ),
    ...named(
      "losses.absoluteDifference losses.meanSquaredError losses.hingeLoss losses.huberLoss losses.logLoss " +
        "losses.sigmoidCrossEntropy losses.softmaxCrossEntropy",
      MATRIX,
      (op, x) =>
        op(
          [
            [0, 1, 0],
            [1, 0, 0],
          ],
          x,
          2,
        ),
    ),
    ...named("conv2d depthwiseConv2d", IMAGES, (op, x) => op(x, ones(2, 2, 2, 2), 2, 1)),
    ...named("fused.conv2d fused.depthwiseConv2d", IMAGES, (op, x) =>
      op({ x, filter: ones(2, 2, 2, 1), strides: 1, pad: "same", bias: 1, activation: "elu" }),
    ),
    ...named("maxPool avgPool", IMAGES, (op, x) => op(x, 2, 2, 1)),
    ...named("maxPool3d avgPool3d", VOLUMES, (op, x) => op(x, 2, 1, "same")),
    ...named("image.resizeBilinear image.resizeNearestNeighbor", IMAGES, (op, x) => op(x, [3, 5])),
    ...named("image.flipLeftRight localResponseNormalization", IMAGES, (op, x) => op(x)),
    ...named("concat stack addN", MATRIX, (op, x) => op([x, x.square()])),
    ...named("sparse.sparseSegmentSum sparse.sparseSegmentMean", MATRIX, (op, x) => op(x, [1, 0, 1], [0, 0, 1])),
    acosh: [MATRIX, (x) => tf.acosh(x.add(1))],
    cast: [MATRIX, (x) => tf.cast(x, "float64").toFloat()],
    clipByValue: [MATRIX, (x) => tf.clipByValue(x, 0.32, 0.68)],
    where: [MATRIX, (x) => tf.where([true, false, true], x, 0)],
    complex: [MATRIX, (x) => tf.imag(tf.complex(x, x.square())).add(tf.complex(x, x).abs())],
    matMul: [[2, 2, 3], (x) => tf.matMul(x, ones(4, 3), false, true)],
    dot: [MATRIX, (x) => tf.dot(x, [1, 2, 3])],
    outerProduct: [[3], (x) => tf.outerProduct(x, x)],
    einsum: [MATRIX, (x) => tf.einsum("ij,kj,kl->il", x, x, x)],
    moments: [MATRIX, (x) => tf.moments(x, 1).variance],
    "norm of matrices": [MATRIX, (x) => tf.norm(x, 1, [0, 1])],
    unsortedSegmentSum: [MATRIX, (x) => tf.unsortedSegmentSum(x, [1, 1], 2)],
    reshape: [MATRIX, (x) => tf.reshape(x, [3, -1])],
    broadcastTo: [MATRIX, (x) => tf.broadcastTo(x, [2, 2, 3])],
    ensureShape: [MATRIX, (x) => tf.ensureShape(x, [null, 3])],
    tile: [MATRIX, (x) => tf.tile(x, [2, 1])],
    split: [MATRIX, (x) => tf.split(x, [1, -1], 1)[1]],
    unstack: [MATRIX, (x) => tf.unstack(x, 1)[2]],
    slice: [MATRIX, (x) => tf.slice(x, [0, 1])],
    stridedSlice: [MATRIX, (x) => tf.stridedSlice(x, [0, 2], [2, 0], [1, -1])],
    pad: [MATRIX, (x) => tf.pad(x, MARGINS, 3)],
    mirrorPad: [MATRIX, (x) => tf.mirrorPad(x, MARGINS, "reflect")],
    depthToSpace: [[1, 1, 2, 4], (x) => tf.depthToSpace(x, 2)],
    meshgrid: [[3], (x) => tf.meshgrid(x, [1, 2])[0]],
    gather: [MATRIX, (x) => tf.gather(x, [2, 2, 0], 1)],
    gatherND: [MATRIX, (x) => tf.gatherND(x, [[1, 2]])],
    scatterND: [MATRIX, (x) => tf.scatterND([2, 0], x, [3, 3])],
    tensorScatterUpdate: [MATRIX, (x) => tf.tensorScatterUpdate(x, [[0, 1]], [5])],
    sparseToDense: [[2], (x) => tf.sparseToDense([3, 1], x, [4])],
    topk: [MATRIX, (x) => tf.topk(x, 2).values],
    dropout: [MATRIX, (x) => tf.dropout(x, 0.3, null, 7)],
    batchNorm: [MATRIX, (x) => tf.batchNorm(x, x.mean(0), [1, 2, 3], 1, 2)],
    movingAverage: [MATRIX, (x) => tf.movingAverage(ones(2, 3), x, 0.5, 2)],
    basicLSTMCell: [MATRIX, (x) => tf.basicLSTMCell(1, ones(4, 4), ones(4), x, ones(2, 1), ones(2, 1))[1]],
    conv1d: [[4, 2], (x) => tf.conv1d(x, ones(2, 2, 1), 1, 1)],
    conv3d: [VOLUMES, (x) => tf.conv3d(x, ones(2, 2, 2, 1, 1), 1, "same")],
    conv2dTranspose: [IMAGES, (x) => tf.conv2dTranspose(x, ones(2, 2, 1, 2), [1, 8, 8, 1], 2, "same")],
    conv3dTranspose: [VOLUMES, (x) => tf.conv3dTranspose(x, ones(2, 2, 2, 1, 1), [1, 3, 3, 3, 1], 1, "valid")],
    separableConv2d: [IMAGES, (x) => tf.separableConv2d(x, ones(2, 2, 2, 1), ones(1, 1, 2, 1), 1, "valid")],
    dilation2d: [IMAGES, (x) => tf.dilation2d(x, ones(2, 2, 2), 1, "valid")],
    pool: [IMAGES, (x) => tf.pool(x, 2, "avg", "same", 3)],
    maxPoolWithArgmax: [IMAGES, (x) => tf.maxPoolWithArgmax(x, 2, 2, "valid").result],
    "fused.matMul": [MATRIX, (a) => tf.fused.matMul({ a, b: ones(3, 2), bias: [1, -9], activation: "leakyrelu" })],
    "losses.cosineDistance": [MATRIX, (x) => tf.losses.cosineDistance(ones(2, 3), x, 1)],
    "smoothed labels in a batch": [
      [2, 2, 3],
      (x) =>
        tf.losses.softmaxCrossEntropy(
          tf.oneHot(
            [
              [0, 1],
              [2, 0],
            ],
            3,
          ),
          x,
          null,
          0.1,
        ),
    ],
    "image.grayscaleToRGB": [[2, 2, 1], (x) => tf.image.rgbToGrayscale(tf.image.grayscaleToRGB(x))],
    "image.cropAndResize": [IMAGES, (x) => tf.image.cropAndResize(x, [[0.1, 0.2, 0.8, 0.9]], [0], [2, 2])],
    "image.rotateWithOffset": [IMAGES, (x) => tf.image.rotateWithOffset(x, Math.PI)],
    "linalg.bandPart": [MATRIX, (x) => tf.linalg.bandPart(x, 0, 1)],
    "linalg.gramSchmidt": [MATRIX, (x) => tf.linalg.gramSchmidt(x)],
    "linalg.qr": [[3, 2], (x) => tf.linalg.qr(x)[1]],
    "spectral.fft": [MATRIX, (x) => tf.real(tf.complex(x, x).fft().square().ifft())],
    "spectral.rfft": [MATRIX, (x) => tf.rfft(x, 4).irfft()],
    "signal.stft": [[8], (x) => tf.signal.stft(x, 3, 2).abs()],
  };
}
