"""One task of a cluster: python server.py TASK HOST:PORT HOST:PORT ...

TensorFlow's server listens on every interface, whatever its address says, and runs any op for anybody.
Start it only on a network that you trust, or in a network namespace.
"""

import sys

import tensorflow as tf

task, *addresses = sys.argv[1:]
server = tf.distribute.Server({"worker": addresses}, job_name="worker", task_index=int(task))
print(f"task {task} is listening", flush=True)
server.join()
