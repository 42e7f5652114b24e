// Scenarios for tf.browser, which run in a page or in a worker and give plain data.
import * as tf from "/library/index.js";

const PIXELS = [255, 0, 0, 255, 0, 128, 0, 255, 0, 0, 64, 255, 1, 2, 3, 255, 250, 251, 252, 255, 9, 99, 199, 255];
const imageData = () => new ImageData(Uint8ClampedArray.from(PIXELS), 3, 2);

function newCanvas(width = 3, height = 2) {
  if (typeof document === "undefined") return new OffscreenCanvas(width, height);
  return Object.assign(document.createElement("canvas"), { width, height });
}

function paintedCanvas(canvas = newCanvas()) {
  canvas.getContext("2d").putImageData(imageData(), 0, 0);
  return canvas;
}

function shownBy(canvas) {
  const context = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  context.drawImage(canvas, 0, 0);
  return [...context.getImageData(0, 0, canvas.width, canvas.height).data];
}

async function read(tensor) {
  return { dtype: tensor.dtype, shape: tensor.shape, values: [...(await tensor.data())] };
}

async function failureOf(call) {
  try {
    await call();
    return "no failure";
  } catch (error) {
    return `${error.code}: ${error.message}`;
  }
}

function imageAt(src) {
  return Object.assign(new Image(), { src });
}

export const scenarios = {
  async sources() {
    const sources = {
      imageData: imageData(),
      bytes: { width: 3, height: 2, data: Uint8Array.from(PIXELS) },
      canvas: paintedCanvas(),
      offscreen: paintedCanvas(new OffscreenCanvas(3, 2)),
      bitmap: await createImageBitmap(imageData()),
      frame: new VideoFrame(paintedCanvas(), { timestamp: 0 }),
    };
    if (typeof document !== "undefined") sources.image = imageAt(paintedCanvas().toDataURL());
    const found = {};
    for (const [name, source] of Object.entries(sources))
      found[name] = await read(await tf.browser.fromPixelsAsync(source, 4));
    sources.frame.close();
    return { found, expected: { dtype: "int32", shape: [2, 3, 4], values: PIXELS } };
  },

  async snapshot() {
    const canvas = paintedCanvas();
    const before = tf.browser.fromPixels(canvas, 1);
    canvas.getContext("2d").fillRect(0, 0, 3, 2);
    const blank = newCanvas(2, 1);
    const tensors = [before, tf.browser.fromPixels(canvas, 1), tf.browser.fromPixels(blank, 1)];
    return [
      ...(await Promise.all(tensors.map(read))).map(({ values }) => values),
      blank.getContext("bitmaprenderer") !== null,
    ];
  },

  async colours() {
    const translucent = newCanvas(1, 1);
    translucent.getContext("2d").putImageData(new ImageData(Uint8ClampedArray.of(200, 100, 50, 51), 1, 1), 0, 0);
    const wide = newCanvas(1, 1);
    Object.assign(wide.getContext("2d", { colorSpace: "display-p3" }), { fillStyle: "rgb(200 30 60)" }).fillRect(
      0,
      0,
      1,
      1,
    );
    const drawn = newCanvas();
    tf.browser.draw(tf.tensor([[[200, 100, 50, 51]]], null, "int32").div(255), drawn);
    const [first, second] = await Promise.all([translucent, wide].map((each) => read(tf.browser.fromPixels(each, 4))));
    return [...first.values, ...second.values, ...shownBy(drawn)];
  },

  async video() {
    const canvas = newCanvas(64, 48);
    const context = Object.assign(canvas.getContext("2d"), { fillStyle: "rgb(200 30 60)" });
    const video = Object.assign(document.createElement("video"), { muted: true, width: 5 });
    const sourceless = await failureOf(() => tf.browser.fromPixelsAsync(video));
    video.srcObject = canvas.captureStream();
    const early = await failureOf(() => tf.browser.fromPixels(video));
    const painting = setInterval(() => context.fillRect(0, 0, 64, 48), 20);
    const unstarted = await failureOf(() => tf.browser.fromPixelsAsync(video));
    video.play();
    const frame = await tf.browser.fromPixelsAsync(video).finally(() => clearInterval(painting));
    return { sourceless, early, unstarted, shape: frame.shape, colour: await frame.mean([0, 1]).array() };
  },

  async scaledImage() {
    const image = Object.assign(imageAt(paintedCanvas().toDataURL()), { width: 30, height: 20 });
    const { shape, values } = await read(await tf.browser.fromPixelsAsync(image));
    return [shape, values.slice(0, 3), values.slice(-3)];
  },

  async refusals(otherOrigin) {
    const closed = await createImageBitmap(imageData());
    closed.close();
    const taken = newCanvas();
    taken.getContext("bitmaprenderer");
    const { fromPixels, fromPixelsAsync, draw, toPixels } = tf.browser;
    const before = tf.memory().numTensors;
    const found = [];
    for (const call of [
      () => fromPixelsAsync(imageAt(`${otherOrigin}/images/square.svg`)),
      () => fromPixelsAsync(imageAt("/missing.png")),
      () => fromPixels(closed),
      () => fromPixels("a.png"),
      () => fromPixels({ width: 2, height: 2 }),
      () => fromPixels({ width: 2, height: 2, data: new Uint8Array(12) }),
      () => fromPixels(imageData(), 5),
      () => tf.function(() => fromPixels(imageData()))(),
      () => draw([[[1, 2]]], newCanvas()),
      () => draw([[1]], null),
      () => draw([[1]], taken),
      () => toPixels([[256]]),
    ]) {
      found.push((await failureOf(call)).split(":")[0]);
    }
    const leaked = tf.memory().numTensors - before;
    return { found, leaked, afterwards: (await read(fromPixels(paintedCanvas(), 1))).values };
  },

  async drawing() {
    const image = tf.browser.fromPixels(imageData());
    const used = newCanvas(3, 2);
    const context = Object.assign(used.getContext("2d"), { globalAlpha: 0.5 });
    context.fillRect(0, 0, 3, 2);
    context.translate(1, 1);
    const [fresh, viaBytes, preferred, grey] = [0, 1, 2, 3].map(() => newCanvas(9, 9));
    tf.browser.draw(image, used);
    tf.browser.draw(image.div(255), fresh);
    tf.browser.draw(image, preferred, { contextOptions: { contextType: "webgpu" } });
    const shown = [used, fresh, preferred].map(shownBy);
    tf.browser.draw(tf.tensor([[-1, 0.25, 2]]).add(0), grey);
    const bytes = [...(await tf.browser.toPixels(image, viaBytes))];
    return {
      found: [...shown, shownBy(viaBytes), bytes],
      expected: PIXELS,
      grey: shownBy(grey),
      state: [context.globalAlpha, context.getTransform().e],
    };
  },

  /** The code of `cropAndResize` loads on first use, so its result is pending. */
  async pendingImages() {
    const image = tf.browser.fromPixels(imageData()).toFloat().div(255);
    const pending = tf.image.cropAndResize(image.expandDims(0), [[0, 0, 1, 1]], [0], [2, 3]).reshape([2, 3, 3]);
    const [waiting, overtaken] = [newCanvas(1, 1), newCanvas(1, 1)];
    tf.browser.draw(pending, waiting);
    const wasPending = waiting.width === 1;
    tf.browser.draw(pending, overtaken);
    tf.browser.draw([[7]], overtaken);
    await pending.data();
    await new Promise((resolve) => setTimeout(resolve));
    return { wasPending, found: [shownBy(waiting), shownBy(overtaken)], expected: [PIXELS, [7, 7, 7, 255]] };
  },

  /** Frames of 1280 x 720 go through a small network, which inverts the first channel and swaps the other two. */
  async cameraFrames(contextType) {
    const [camera, screen] = [newCanvas(1280, 720), newCanvas()];
    const context = camera.getContext("2d");
    const mixing = tf.tensor([-1, 0, 0, 0, 0, 1, 0, 1, 0], [1, 1, 3, 3]);
    const model = tf.function((x) => tf.conv2d(x, mixing, 1, "same").add([1, 0, 0]).relu());
    const calls = {};
    const watched = [
      [GPUBuffer, "mapAsync"],
      [GPUDevice, "createBuffer"],
      [GPUQueue, "copyExternalImageToTexture"],
      [CanvasRenderingContext2D, "getImageData"],
      [CanvasRenderingContext2D, "putImageData"],
      [OffscreenCanvasRenderingContext2D, "getImageData"],
    ];
    const show = (red) => {
      Object.assign(context, { fillStyle: `rgb(${red} 30 60)` }).fillRect(0, 0, 1280, 720);
      const run = () => model(tf.browser.fromPixels(camera).div(255).expandDims(0)).squeeze([0]);
      tf.tidy(() => tf.browser.draw(run(), screen, { contextOptions: { contextType } }));
    };
    show(0);
    await tf.preload();
    show(0);
    const restorations = watched.map(([{ prototype }, name]) => {
      const original = prototype[name];
      calls[name] = 0;
      prototype[name] = function (...given) {
        calls[name]++;
        return original.apply(this, given);
      };
      return () => Object.assign(prototype, { [name]: original });
    });
    const before = tf.memory().numTensors;
    for (const red of [50, 100, 200]) {
      await tf.nextFrame();
      show(red);
    }
    for (const restore of restorations) restore();
    const size = [screen.width, screen.height];
    return { calls, size, lastPixel: shownBy(screen).slice(-4), leaked: tf.memory().numTensors - before };
  },

  async vectorImage() {
    return (await read(await tf.browser.fromPixelsAsync(imageAt("/project/square.svg")))).values;
  },
};

export async function play({ device, name, argument }) {
  await tf.init({ device });
  return scenarios[name](argument);
}
