"""TensorFlow's own client, against the server at the given address. Prints what it computes there."""

import json
import sys

import tensorflow as tf

tf.config.experimental_connect_to_cluster(tf.train.ClusterSpec({"worker": [sys.argv[1]]}))


@tf.function
def step(weights, x):
    weights.assign_sub(0.5 * x)
    return tf.reduce_sum(tf.matmul(weights, x))


with tf.device("/job:worker/task:0/device:CPU:0"):
    x = tf.constant([[1.0, 2.0], [3.0, 4.0]])
    weights = tf.Variable(tf.square(x))
    total = step(weights, x)
    results = {"weights": weights.numpy().tolist(), "total": float(total), "device": total.device}
print(json.dumps(results))
