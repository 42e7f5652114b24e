"""Feed-forward Keras 3 models, written with `model.export`."""

from pathlib import Path

import keras
from keras import KerasTensor, layers

from ..case import Case, Hashed, batches
from ..weights import export


def export_image_model(model: keras.Model, directory: Path, description: str) -> Case:
    """For a model whose one input is named `image` and lies in [-1, 1)."""
    shape = model.input_shape[1:]
    export(model, directory, Hashed((16, *shape), 99).array())
    return Case(description, batches("image", *shape))


def conv_bn(x: KerasTensor, filters: int, size: int, strides: int = 1, activation: str | None = "relu") -> KerasTensor:
    x = layers.Conv2D(filters, size, strides, padding="same", use_bias=False)(x)
    x = layers.BatchNormalization()(x)
    return layers.Activation(activation)(x) if activation else x


def mlp(directory: Path) -> Case:
    features = keras.Input((20,), name="features")
    x = layers.Dense(64, activation="relu")(features)
    x = layers.Dropout(0.5)(x)
    x = layers.Dense(32, activation="tanh")(x)
    export(keras.Model(features, layers.Dense(10, activation="softmax")(x)), directory)
    return Case("Three dense layers.", batches("features", 20, low=-2, high=2))


def cnn_batch_norm(directory: Path) -> Case:
    image = keras.Input((28, 28, 1), name="image")
    x = layers.MaxPooling2D()(conv_bn(image, 8, 3))
    x = layers.AveragePooling2D(2)(conv_bn(x, 16, 5))
    x = layers.Conv2D(12, 3, strides=2, activation="elu")(x)
    x = layers.BatchNormalization()(layers.Dense(32)(layers.Flatten()(x)))
    scores = layers.Dense(10, activation="softmax")(layers.LeakyReLU(0.1)(x))
    return export_image_model(keras.Model(image, scores), directory, "A small CNN with batch norm.")


def mobilenet_v2(directory: Path) -> Case:
    image = keras.Input((96, 96, 3), name="image")
    model = keras.applications.MobileNetV2(
        (96, 96, 3), alpha=0.35, weights=None, input_tensor=image, classes=40, classifier_activation=None
    )
    description = "Keras's MobileNetV2, alpha 0.35, 96x96, 40 logits."
    return export_image_model(keras.Model(image, model.output), directory, description)


def resnet(directory: Path) -> Case:
    image = keras.Input((45, 45, 3), name="image")
    x = layers.MaxPooling2D(3, 2, padding="same")(conv_bn(image, 16, 7, 2))
    for width, strides in ((8, 1), (8, 1), (16, 2), (16, 1), (32, 2), (32, 1)):
        shortcut = x if x.shape[-1] == 4 * width else conv_bn(x, 4 * width, 1, strides, None)
        x = conv_bn(conv_bn(x, width, 1), width, 3, strides)
        x = layers.ReLU()(layers.Add()([shortcut, conv_bn(x, 4 * width, 1, 1, None)]))
    logits = layers.Dense(20)(layers.GlobalAveragePooling2D()(x))
    return export_image_model(keras.Model(image, logits), directory, "Six bottleneck blocks on an odd size.")


def unet(directory: Path) -> Case:
    image = keras.Input((32, 48, 3), name="image")
    x, skips = image, []
    for filters in (8, 16, 24):
        skips.append(conv_bn(x, filters, 3))
        x = layers.MaxPooling2D()(skips[-1])
    x = layers.Conv2D(32, 3, padding="same", dilation_rate=2, activation="relu")(x)
    upsamplers = (
        layers.Conv2DTranspose(24, 3, strides=2, padding="same"),
        layers.UpSampling2D(interpolation="bilinear"),
        layers.UpSampling2D(interpolation="nearest"),
    )
    for upsample, skip in zip(upsamplers, reversed(skips), strict=True):
        x = conv_bn(layers.Concatenate()([upsample(x), skip]), skip.shape[-1], 3)
    mask = layers.Resizing(20, 27)(layers.Conv2D(3, 1, activation="softmax")(x))
    description = "A U-Net with a dilated and a transposed convolution, and three kinds of resizing."
    return export_image_model(keras.Model(image, mask), directory, description)


def mixed_float16(directory: Path) -> Case:
    policy = "mixed_float16"
    image = keras.Input((12, 12, 3), name="image")
    x = layers.Conv2D(8, 3, activation="relu", dtype=policy)(image)
    x = layers.BatchNormalization(dtype=policy)(x)
    x = layers.MaxPooling2D(3, dtype=policy)(x)
    hidden = layers.Dense(24, activation="tanh", dtype=policy)(layers.Flatten(dtype=policy)(x))
    logits = layers.Dense(10, dtype="float32")(hidden)
    model = keras.Model(image, {"hidden": hidden, "logits": logits})
    export(model, directory, Hashed((16, 12, 12, 3), 99).array())
    description = "float32 variables and float16 arithmetic; one output is float16."
    return Case(description, batches("image", 12, 12, 3), min_tolerance=2e-2)
