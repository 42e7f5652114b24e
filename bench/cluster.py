"""TensorFlow's own client, for cluster.ts. For each line that it reads, "sync" or "async", it prints one time in ms."""

import contextlib
import sys
import time

import tensorflow as tf

address, count = sys.argv[1], int(sys.argv[2])
tf.config.experimental_connect_to_cluster(tf.train.ClusterSpec({"worker": [address]}))

with tf.device("/job:worker/task:0/device:CPU:0"):
    one = tf.raw_ops.Fill(dims=[4], value=1.0)
    for line in sys.stdin:
        start = time.perf_counter()
        with tf.experimental.async_scope() if line.strip() == "async" else contextlib.nullcontext():
            x = one
            for _ in range(count):
                x = tf.raw_ops.AddV2(x=x, y=one)
            assert x.numpy()[0] == count + 1
        print(1000 * (time.perf_counter() - start), flush=True)
