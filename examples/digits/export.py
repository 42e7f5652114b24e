"""Trains a Keras model on the embedded digits, and exports it as saved-model/. Needs TensorFlow 2.19."""

from pathlib import Path

import keras
import numpy as np

folder = Path(__file__).parent
rows = np.loadtxt(folder / "digits.csv.gz", delimiter=",", dtype="float32")
training = rows[np.arange(len(rows)) % 5 != 0]

keras.utils.set_random_seed(1)
image = keras.Input((8, 8, 1), name="image")
x = keras.layers.Conv2D(16, 3, padding="same", activation="relu", name="convolution")(image)
x = keras.layers.Flatten()(keras.layers.MaxPooling2D()(x))
x = keras.layers.Dense(32, activation="relu", name="hidden")(x)
logits = keras.layers.Dense(10, name="readout")(x)

trainer = keras.Model(image, logits)
trainer.compile(keras.optimizers.Adam(3e-3), keras.losses.SparseCategoricalCrossentropy(from_logits=True))
trainer.fit(training[:, :64].reshape(-1, 8, 8, 1) / 16, training[:, 64], epochs=30, verbose=0)
keras.Model(image, {"logits": logits}).export(folder / "saved-model")
