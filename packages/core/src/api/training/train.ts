import {
  AdadeltaOptimizer,
  AdagradOptimizer,
  AdamaxOptimizer,
  AdamOptimizer,
  AdamWOptimizer,
  MomentumOptimizer,
  RMSPropOptimizer,
  SGDOptimizer,
} from "./rules.ts";

function factory<Settings extends unknown[], Kind>(type: new (...settings: Settings) => Kind) {
  return (...settings: Settings): Kind => new type(...settings);
}

/**
 * The optimisers.
 *
 * @example
 * const optimizer = tf.train.adam(1e-3);
 * optimizer.minimize(() => tf.losses.meanSquaredError(y, x.matMul(w)));
 */
export const train = {
  /** Plain gradient descent. */
  sgd: factory(SGDOptimizer),
  /** Gradient descent with momentum. */
  momentum: factory(MomentumOptimizer),
  /** Steps scaled by moving means of the gradient and its square. */
  adam: factory(AdamOptimizer),
  /** Adam with decoupled weight decay. */
  adamw: factory(AdamWOptimizer),
  /** Adam, scaled by the greatest recent gradient. */
  adamax: factory(AdamaxOptimizer),
  /** Steps scaled by the sum of all squared gradients so far. */
  adagrad: factory(AdagradOptimizer),
  /** Steps scaled by the ratio of recent steps to recent gradients. */
  adadelta: factory(AdadeltaOptimizer),
  /** Steps scaled by a moving mean of the squared gradient. */
  rmsprop: factory(RMSPropOptimizer),
};
