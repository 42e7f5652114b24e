// The tests of TensorFlow.js that are expected to fail, by full name, with the reason for each kind.

export const EXCLUSIONS: readonly { reason: string; tests: readonly (string | RegExp)[] }[] = [
  {
    reason: "It refuses a dtype that works here.",
    tests: [
      /^(ceil|cos|cosh|elu|floor|log|rsqrt|sigmoid|sin|sqrt|tan) throws for int32 tensor$/,
      /^(fused )?(conv2d|depthwiseConv2D) throws when (input|filter) is int32$/,
      /^(flipLeftRight|image\.transform|nonMaxSuppression .*) throws when (input|boxes|scores) is int32\.?$/,
      "avgPool input int32 throws error",
      "avgPool3d throws when input dtype is not float32",
      "depthToSpace throws for int32 input",
      "softmax throws when passed an int32 tensor",
      // The second test of this name passes an int32.
      "tanh throws for string tensor",
    ],
  },
  {
    reason: "It refuses arguments that work here, as they do in TensorFlow.",
    tests: [
      /^conv[12]d throws when both stride and dilation are greater than 1$/,
      "depthwiseConv2d gradients throws error on dilations > 1",
      "einsum 2d matrix calculate trace: duplicate axes not implemented yet",
      "einsum more than two input tensors throws error",
      "logSoftmax 2D, axis=0 throws error",
      "softmax 2D, dim=0 throws error",
      "multinomial Flip a single-sided coin throws error",
      "oneHot Depth 1 throws error",
      "variable if name already used, throw error",
    ],
  },
  {
    reason: "It accepts arguments that TensorFlow refuses.",
    tests: [
      /^(greater|less)(Equal)? should support string comparison$/,
      "avgPool3d x=[1,1,1,1,1] f=[1,1,3] s=1 p=valid",
      "conv2dTranspose input=8x8x8,output=4x4x8,f=8,s=1,inDepth=8,p=same vec4",
      "ensureShape null shape",
      "frame Zero frame step",
    ],
  },
  {
    reason: "It differentiates by integers, booleans or strings, which have no gradient in TensorFlow.",
    tests: [
      /^(div|mul) gradient: .*int32/,
      /^pow gradient(s: (Scalar \^ Scalar|Tensor \^ Tensor)| with clones| wrt exponent with negative base)$/,
      /^clone gradient: \dD (string works|int32|bool)/,
      /^oneHot .*gradient/,
      /^where (\dD gradient|gradient with clones)$/,
      "gradients does not error if irrelevant (pruned) ops are missing grads",
      "gradients works with asType",
    ],
  },
  {
    reason: "TensorFlow shares the gradient of max and min among ties, and takes selu's slope at zero from the right.",
    tests: [/^(max max|min min) gradient: .*ties/, /^selu gradients: Tensor[12]D$/],
  },
  {
    reason: "It expects a gradient that is not the op's derivative, or a result that ignores the padding.",
    tests: [
      "avgPool gradient x=[3,3,1] f=[3,3] s=1 p=explicit",
      /^mirrorPad (grad|gradient with clones)$/,
      /^pool (max|avg) x=\[2,2,3\] f=\[1,1\] s=2 p=1 fractional/,
    ],
  },
  {
    reason:
      "NaN is kept by sign, and unequal to itself in unique, as in TensorFlow. No maximum loses it, a pool's included.",
    tests: [
      /^maxPool(3d|WithArgmax)? .*ignores NaNs$/,
      /^sign (basic|does not propagate NaNs|accepts a tensor-like object)$/,
      "unique 1d tensor with NaN and Infinity",
    ],
  },
  {
    reason: "The signs of a QR decomposition are a convention, and here they are TensorFlow's.",
    tests: [/^qr (1x1|2x2|2x2x2|2x1x2x2|3x3|3x3, zero on diagonal|2x3, fullMatrices = .*)$/],
  },
  {
    reason: "It allows an error of 0.001 in a result near 30,000, which is less than one step of a float32.",
    tests: ["tan numbers exceed float32 precision"],
  },
  {
    reason: "It loads Adagrad's state into Adam, which is refused here.",
    tests: ["AdagradOptimizer Continue training after loading weights"],
  },
  {
    reason: "It compares text: an error's wording, or the layout of toString.",
    tests: [
      /^(booleanMask|setdiff1d)Async should throw/,
      /^inTopKAsync throws when/,
      "whereAsync throws error if condition is not of type bool",
      /^tensor\.toString /,
    ],
  },
  {
    reason:
      "It expects the test's own Error, which does arrive; this runner's toThrowError accepts only a StatusError.",
    tests: [/^gradients grad\(f\): throwing an error during \w+ pass$/],
  },
  {
    reason: "It depends on internals: the identity of a handle, counts of private tensors and buffers, holes.",
    tests: [
      "ensureShape basic",
      /^MomentumOptimizer basic/,
      /^variable (constructor|assign) does not dispose/,
      "tf.buffer string",
    ],
  },
];
