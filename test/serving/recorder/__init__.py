"""Records what TensorFlow gives for the ops of served models, in the format of the conformance cases.

cd test/serving && PYTHONPATH=../conformance python -m recorder
"""

import record  # noqa: F401  It sets TensorFlow's environment, and so must be imported first.
