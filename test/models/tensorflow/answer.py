"""Loads what eagerflow wrote, and prints what TensorFlow makes of it.

Each line of standard input is a request, and gets one line of standard output. A request names a `checkpoint`, or a
`model` with a `signature` and its `inputs`, and perhaps `differentiates` or `serves`.
Tensors are `{dtype, shape, values}`, with strings in base64.
"""

import base64
import json
import sys

import numpy as np
import tensorflow as tf


def decode(tensor: dict) -> tf.Tensor:
    dtype = tf.as_dtype(tensor["dtype"])
    values = tensor["values"]
    if dtype == tf.string:
        values = [base64.b64decode(value) for value in values]
    return tf.constant(np.array(values, dtype.as_numpy_dtype).reshape(tensor["shape"]), dtype)


def encode(tensor: tf.Tensor) -> dict:
    flat = np.asarray(tensor.numpy(), tensor.dtype.as_numpy_dtype).reshape(-1)
    if tensor.dtype == tf.string:
        values = [{"base64": base64.b64encode(value).decode()} for value in flat]
    elif tensor.dtype.is_complex:
        values = flat.astype(np.complex128).view(np.float64).tolist()
    elif tensor.dtype.is_floating:
        values = flat.astype(np.float64).tolist()
    else:
        values = [str(int(value)) for value in flat]
    return {"dtype": tensor.dtype.name, "shape": tensor.shape.as_list(), "values": values}


def gradients(signature: tf.types.experimental.ConcreteFunction, inputs: dict) -> dict:
    """Those of the sum of the squares of all outputs, by the name of each trainable variable."""
    with tf.GradientTape() as tape:
        loss = sum(tf.reduce_sum(tf.square(output)) for output in signature(**inputs).values())
    variables = signature.trainable_variables
    found = tape.gradient(loss, variables)
    pairs = zip(variables, found, strict=True)
    return {variable.name.removesuffix(":0"): tf.convert_to_tensor(gradient) for variable, gradient in pairs}


def served(request: dict) -> dict:
    """Runs the graph in a session, with its own saver and init op, as TensorFlow Serving does."""
    inputs = {name: decode(tensor).numpy() for name, tensor in request["inputs"].items()}
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        meta_graph = tf.compat.v1.saved_model.load(session, ["serve"], request["model"])
        signature = meta_graph.signature_def[request["signature"]]
        feeds = {signature.inputs[name].name: value for name, value in inputs.items()}
        outputs = session.run({name: info.name for name, info in signature.outputs.items()}, feeds)
    return {name: tf.constant(value, tf.as_dtype(signature.outputs[name].dtype)) for name, value in outputs.items()}


def answer(request: dict) -> dict:
    if "checkpoint" in request:
        reader = tf.train.load_checkpoint(request["checkpoint"])
        outputs = {name: tf.constant(reader.get_tensor(name)) for name in reader.get_variable_to_shape_map()}
    elif request.get("serves"):
        outputs = served(request)
    else:
        model = tf.saved_model.load(request["model"])
        inputs = {name: decode(tensor) for name, tensor in request["inputs"].items()}
        signature = model.signatures[request["signature"]]
        outputs = gradients(signature, inputs) if request.get("differentiates") else signature(**inputs)
    return {name: encode(tensor) for name, tensor in outputs.items()}


tf.get_logger().setLevel("ERROR")
for line in sys.stdin:
    try:
        reply = {"outputs": answer(json.loads(line))}
    except Exception as error:
        reply = {"error": f"{type(error).__name__}: {error}"}
    print(json.dumps(reply), flush=True)
