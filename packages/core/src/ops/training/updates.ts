// The steps of TensorFlow's optimisers. Each gives the new values of `var` and then of its slots.
import { exp, type LazyTensor, map, pow, type Scalar } from "../../ir/index.ts";
import type { AttrDeclarations, AttrValues, OpDefinition, TensorInfo, ValueCheck } from "../../table/index.ts";
import { FLOAT_TYPES, mergeShapes, withRank } from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";

const COMMON_ATTRS = { T: attr.type(FLOAT_TYPES), use_locking: attr.bool(false) };
const NESTEROV = { use_nesterov: attr.bool(false) };
const UPDATE_SLOTS = { update_slots: attr.bool(true) };
const LINEAR_BY_RATE = { multiply_linear_by_lr: attr.bool(false) };

type Tensors<Name extends string> = Readonly<Record<Name, LazyTensor>>;

/** Among `operands`, all but the gradient (`grad` or `delta`) are scalars. */
function defineUpdate<const Slot extends string, const Name extends string, const Flags extends AttrDeclarations>(
  name: string,
  slots: readonly Slot[],
  operands: readonly Name[],
  flags: Flags,
  update: (inputs: Tensors<"var" | Slot | Name>, flags: AttrValues<Flags>) => LazyTensor[],
  check?: (inputs: Tensors<Name>, flags: AttrValues<Flags>) => ValueCheck[],
): OpDefinition<
  Record<"var" | Slot, "resource"> & Record<Name, "T">,
  Record<never, never>,
  typeof COMMON_ATTRS & Flags
> {
  const updates = ["var", ...slots];
  const inputs = Object.fromEntries([
    ...updates.map((slot) => [slot, "resource"]),
    ...operands.map((operand) => [operand, "T"]),
  ]);
  const shape = (given: Record<string, TensorInfo>) => {
    for (const [input, { shape: found }] of Object.entries(given)) {
      if (updates.includes(input) || input === "grad" || input === "delta")
        mergeShapes(given.var.shape, found, `var and ${input}`);
      else withRank(found, 0, input);
    }
    return [];
  };
  return defineOp(name, {
    inputs,
    outputs: {},
    attrs: { ...COMMON_ATTRS, ...flags },
    updates,
    shape,
    lower: update,
    check,
  } as never) as never;
}

/** A formula of a few tensors, in the dtype of the first. */
function compute(operands: LazyTensor[], formula: (...values: Scalar[]) => Scalar): LazyTensor {
  return map(operands[0].dtype, operands, formula);
}

const oneMinus = (x: Scalar): Scalar => x.like(1).sub(x);
const signOf = (x: Scalar): Scalar => x.greater(0).select(x.like(1), x.less(0).select(x.like(-1), x));

function movingMean(mean: LazyTensor, grad: LazyTensor, decay: LazyTensor): LazyTensor {
  return compute([mean, grad, decay], (m, g, rho) => m.add(g.sub(m).mul(oneMinus(rho))));
}

function movingSquare(mean: LazyTensor, grad: LazyTensor, decay: LazyTensor): LazyTensor {
  return compute([mean, grad, decay], (m, g, rho) => m.add(g.mul(g).sub(m).mul(oneMinus(rho))));
}

function plusSquare(sum: LazyTensor, grad: LazyTensor): LazyTensor {
  return compute([sum, grad], (a, g) => a.add(g.mul(g)));
}

function descend(weights: LazyTensor, direction: LazyTensor, rate: LazyTensor): LazyTensor {
  return compute([weights, direction, rate], (w, d, lr) => w.sub(d.mul(lr)));
}

export const ResourceApplyGradientDescent = defineUpdate(
  "ResourceApplyGradientDescent",
  [],
  ["alpha", "delta"],
  {},
  ({ var: weights, alpha, delta }) => [descend(weights, delta, alpha)],
);

export const ResourceApplyMomentum = defineUpdate(
  "ResourceApplyMomentum",
  ["accum"],
  ["lr", "grad", "momentum"],
  NESTEROV,
  ({ var: weights, accum, lr, grad, momentum }, { use_nesterov: looksAhead }) => {
    const advance = (from: LazyTensor) => compute([from, momentum, grad], (a, mu, g) => a.mul(mu).add(g));
    const velocity = advance(accum);
    return [descend(weights, looksAhead ? advance(velocity) : velocity, lr), velocity];
  },
);

export const ResourceApplyKerasMomentum = defineUpdate(
  "ResourceApplyKerasMomentum",
  ["accum"],
  ["lr", "grad", "momentum"],
  NESTEROV,
  ({ var: weights, accum, lr, grad, momentum }, { use_nesterov: looksAhead }) => {
    const advance = (from: LazyTensor) =>
      compute([from, momentum, grad, lr], (a, mu, g, rate) => a.mul(mu).sub(g.mul(rate)));
    const velocity = advance(accum);
    return [compute([weights, looksAhead ? advance(velocity) : velocity], (w, step) => w.add(step)), velocity];
  },
);

const ADAM_OPERANDS = ["beta1_power", "beta2_power", "lr", "beta1", "beta2", "epsilon", "grad"] as const;

/** A step along `first / (sqrt(second) + epsilon)`. */
function scaledStep(
  weights: LazyTensor,
  first: LazyTensor,
  second: LazyTensor,
  rate: LazyTensor,
  epsilon: LazyTensor,
): LazyTensor {
  return compute([weights, first, second, rate, epsilon], (w, m, v, lr, e) => w.sub(m.mul(lr).div(v.sqrt().add(e))));
}

function adamStep(
  given: Tensors<"var" | (typeof ADAM_OPERANDS)[number]>,
  first: LazyTensor,
  second: LazyTensor,
): LazyTensor {
  const rate = compute([given.lr, given.beta1_power, given.beta2_power], (lr, power1, power2) =>
    lr.mul(oneMinus(power2).sqrt()).div(oneMinus(power1)),
  );
  return scaledStep(given.var, first, second, rate, given.epsilon);
}

export const ResourceApplyAdam = defineUpdate(
  "ResourceApplyAdam",
  ["m", "v"],
  ADAM_OPERANDS,
  NESTEROV,
  (given, { use_nesterov: looksAhead }) => {
    const m = movingMean(given.m, given.grad, given.beta1);
    const v = movingSquare(given.v, given.grad, given.beta2);
    return [adamStep(given, looksAhead ? movingMean(m, given.grad, given.beta1) : m, v), m, v];
  },
);

export const ResourceApplyAdamWithAmsgrad = defineUpdate(
  "ResourceApplyAdamWithAmsgrad",
  ["m", "v", "vhat"],
  ADAM_OPERANDS,
  {},
  (given) => {
    const m = movingMean(given.m, given.grad, given.beta1);
    const v = movingSquare(given.v, given.grad, given.beta2);
    const peak = compute([given.vhat, v], (before, now) => before.max(now));
    return [adamStep(given, m, peak), m, v, peak];
  },
);

export const ResourceApplyAdaMax = defineUpdate(
  "ResourceApplyAdaMax",
  ["m", "v"],
  ["beta1_power", "lr", "beta1", "beta2", "epsilon", "grad"],
  {},
  (given) => {
    const m = movingMean(given.m, given.grad, given.beta1);
    const v = compute([given.v, given.beta2, given.grad], (peak, beta, g) => beta.mul(peak).max(g.abs()));
    const direction = compute([m, v, given.epsilon], (mean, peak, e) => mean.div(peak.add(e)));
    const rate = compute([given.lr, given.beta1_power], (lr, power) => lr.div(oneMinus(power)));
    return [descend(given.var, direction, rate), m, v];
  },
);

function adagradRate(lr: LazyTensor, accum: LazyTensor): LazyTensor {
  return compute([lr, accum], (rate, a) => rate.div(a.sqrt()));
}

export const ResourceApplyAdagrad = defineUpdate(
  "ResourceApplyAdagrad",
  ["accum"],
  ["lr", "grad"],
  UPDATE_SLOTS,
  ({ var: weights, accum, lr, grad }, flags) => {
    const total = flags.update_slots ? plusSquare(accum, grad) : accum;
    return [descend(weights, grad, adagradRate(lr, total)), total];
  },
);

export const ResourceApplyAdagradV2 = defineUpdate(
  "ResourceApplyAdagradV2",
  ["accum"],
  ["lr", "epsilon", "grad"],
  UPDATE_SLOTS,
  ({ var: weights, accum, lr, epsilon, grad }, flags) => {
    const total = flags.update_slots ? plusSquare(accum, grad) : accum;
    return [scaledStep(weights, grad, total, lr, epsilon), total];
  },
);

export const ResourceApplyAdadelta = defineUpdate(
  "ResourceApplyAdadelta",
  ["accum", "accum_update"],
  ["lr", "rho", "epsilon", "grad"],
  {},
  ({ var: weights, accum, accum_update: updates, lr, rho, epsilon, grad }) => {
    const squares = movingSquare(accum, grad, rho);
    const step = compute([updates, squares, epsilon, grad], (u, a, e, g) =>
      u.add(e).sqrt().div(a.add(e).sqrt()).mul(g),
    );
    return [descend(weights, step, lr), squares, movingSquare(updates, step, rho)];
  },
);

const RMS_OPERANDS = ["lr", "rho", "momentum", "epsilon", "grad"] as const;

/** The new weights and velocity. */
function rmsStep(
  { var: weights, mom, momentum, grad, lr, epsilon }: Tensors<"var" | "mom" | (typeof RMS_OPERANDS)[number]>,
  spread: LazyTensor,
): LazyTensor[] {
  const velocity = compute([mom, momentum, grad, lr, spread, epsilon], (v, mu, g, rate, s, e) =>
    v.mul(mu).add(g.mul(rate).div(s.add(e).sqrt())),
  );
  return [compute([weights, velocity], (w, v) => w.sub(v)), velocity];
}

export const ResourceApplyRMSProp = defineUpdate("ResourceApplyRMSProp", ["ms", "mom"], RMS_OPERANDS, {}, (given) => {
  const squares = movingSquare(given.ms, given.grad, given.rho);
  const [weights, velocity] = rmsStep(given, squares);
  return [weights, squares, velocity];
});

export const ResourceApplyCenteredRMSProp = defineUpdate(
  "ResourceApplyCenteredRMSProp",
  ["mg", "ms", "mom"],
  RMS_OPERANDS,
  {},
  (given) => {
    const mean = movingMean(given.mg, given.grad, given.rho);
    const squares = movingSquare(given.ms, given.grad, given.rho);
    const [weights, velocity] = rmsStep(
      given,
      compute([squares, mean], (s, m) => s.sub(m.mul(m))),
    );
    return [weights, mean, squares, velocity];
  },
);

function scalarCheck(given: LazyTensor, message: string, test: (value: Scalar) => Scalar): ValueCheck {
  return { extents: [], message, test: () => ({ isValid: test(given.scalar) }) };
}

function regularizationChecks(
  given: Tensors<"lr" | "l1" | "l2"> & Partial<Tensors<"l2_shrinkage" | "lr_power">>,
  { multiply_linear_by_lr: allowsZero = false }: { multiply_linear_by_lr?: boolean },
): ValueCheck[] {
  const strengths = (["l1", "l2", "l2_shrinkage"] as const).flatMap((name) => {
    const strength = given[name];
    return strength ? [scalarCheck(strength, `${name} must not be negative`, (value) => value.greaterEqual(0))] : [];
  });
  return [
    scalarCheck(given.lr, "lr must be positive", (lr) => (allowsZero ? lr.greaterEqual(0) : lr.greater(0))),
    ...strengths,
    ...(given.lr_power
      ? [scalarCheck(given.lr_power, "lr_power must not be positive", (power) => power.lessEqual(0))]
      : []),
  ];
}

/** `x` moved towards zero by `amount`, but not past it. */
function shrink(x: Scalar, amount: Scalar): Scalar {
  return signOf(x).mul(x.abs().sub(amount).max(0));
}

function followLeader(
  given: Tensors<"var" | "accum" | "linear" | "grad" | "lr" | "l1" | "l2" | "lr_power"> &
    Partial<Tensors<"l2_shrinkage">>,
  { multiply_linear_by_lr: isScaled }: AttrValues<typeof LINEAR_BY_RATE>,
): LazyTensor[] {
  const { var: weights, accum, grad, lr, l2_shrinkage: shrinkage } = given;
  const total = plusSquare(accum, grad);
  const [before, after] = [accum, total].map((sum) =>
    compute([sum, given.lr_power], (a, power) => pow(a, power.neg())),
  );
  const pull = shrinkage ? compute([grad, shrinkage, weights], (g, l2, w) => g.add(l2.mul(2).mul(w))) : grad;
  const linear = compute([given.linear, pull, before, after, weights, lr], (z, g, from, to, w, rate) =>
    z.add(isScaled ? g.mul(rate).sub(to.sub(from).mul(w)) : g.sub(to.sub(from).div(rate).mul(w))),
  );
  const next = compute([linear, after, given.l1, given.l2, lr], (z, to, l1, l2, rate) => {
    const threshold = isScaled ? l1.mul(rate) : l1;
    const quadratic = isScaled ? to.add(l2.mul(2).mul(rate)) : to.div(rate).add(l2.mul(2));
    return z.abs().greater(threshold).select(shrink(z, threshold).neg().div(quadratic), 0);
  });
  return [next, total, linear];
}

export const ResourceApplyFtrl = defineUpdate(
  "ResourceApplyFtrl",
  ["accum", "linear"],
  ["grad", "lr", "l1", "l2", "lr_power"],
  LINEAR_BY_RATE,
  followLeader,
  regularizationChecks,
);

export const ResourceApplyFtrlV2 = defineUpdate(
  "ResourceApplyFtrlV2",
  ["accum", "linear"],
  ["grad", "lr", "l1", "l2", "l2_shrinkage", "lr_power"],
  LINEAR_BY_RATE,
  followLeader,
  regularizationChecks,
);

function proximalStep(
  { var: weights, l1, l2 }: Tensors<"var" | "l1" | "l2">,
  grad: LazyTensor,
  rate: LazyTensor,
): LazyTensor {
  return compute([descend(weights, grad, rate), rate, l1, l2], (w, lr, lasso, ridge) =>
    shrink(w, lr.mul(lasso.max(0))).div(ridge.mul(lr).add(1)),
  );
}

export const ResourceApplyProximalGradientDescent = defineUpdate(
  "ResourceApplyProximalGradientDescent",
  [],
  ["alpha", "l1", "l2", "delta"],
  {},
  (given) => [proximalStep(given, given.delta, given.alpha)],
);

export const ResourceApplyProximalAdagrad = defineUpdate(
  "ResourceApplyProximalAdagrad",
  ["accum"],
  ["lr", "l1", "l2", "grad"],
  {},
  (given) => {
    const total = plusSquare(given.accum, given.grad);
    return [proximalStep(given, given.grad, adagradRate(given.lr, total)), total];
  },
  regularizationChecks,
);

/** A step that is scaled by whether the gradient agrees with its moving mean. */
function signStep(
  given: Tensors<"var" | "m" | "lr" | "sign_decay" | "beta" | "grad">,
  base: LazyTensor,
  scale: (base: Scalar, agreement: Scalar) => Scalar,
): LazyTensor[] {
  const mean = compute([given.m, given.beta, given.grad], (m, beta, g) => m.mul(beta).add(g.mul(oneMinus(beta))));
  const direction = compute([given.grad, mean, given.sign_decay, base], (g, m, decay, b) =>
    scale(b, decay.mul(signOf(g)).mul(signOf(m))).mul(g),
  );
  return [descend(given.var, direction, given.lr), mean];
}

export const ResourceApplyAddSign = defineUpdate(
  "ResourceApplyAddSign",
  ["m"],
  ["lr", "alpha", "sign_decay", "beta", "grad"],
  {},
  (given) => signStep(given, given.alpha, (alpha, agreement) => alpha.add(agreement)),
);

export const ResourceApplyPowerSign = defineUpdate(
  "ResourceApplyPowerSign",
  ["m"],
  ["lr", "logbase", "sign_decay", "beta", "grad"],
  {},
  (given) => signStep(given, given.logbase, (logBase, agreement) => exp(logBase.mul(agreement))),
);
