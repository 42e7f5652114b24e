// Fits y = w * x by gradient descent, with a graph and a session. fit.mjs is the same program, line for line.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tensorflow/c/c_api.h"

static TF_Status* status;
static TF_Graph* graph;

static void check(void) {
  if (TF_GetCode(status) == TF_OK) return;
  fprintf(stderr, "%s\n", TF_Message(status));
  exit(1);
}

static TF_Tensor* scalar(float value) {
  TF_Tensor* tensor = TF_AllocateTensor(TF_FLOAT, NULL, 0, 4);
  memcpy(TF_TensorData(tensor), &value, 4);
  return tensor;
}

static TF_Output finish(TF_OperationDescription* desc) {
  TF_Output output = {TF_FinishOperation(desc, status), 0};
  check();
  return output;
}

static TF_Output source(const char* type, const char* name) {
  TF_OperationDescription* desc = TF_NewOperation(graph, type, name);
  TF_SetAttrType(desc, "dtype", TF_FLOAT);
  TF_SetAttrShape(desc, "shape", NULL, 0);
  return finish(desc);
}

static TF_Output binary(const char* type, const char* name, TF_Output a, TF_Output b) {
  TF_OperationDescription* desc = TF_NewOperation(graph, type, name);
  TF_AddInput(desc, a);
  TF_AddInput(desc, b);
  return finish(desc);
}

int main(void) {
  status = TF_NewStatus();
  graph = TF_NewGraph();
  TF_Output x = source("Placeholder", "x");
  TF_Output y = source("Placeholder", "y");
  TF_Output rate = source("Placeholder", "rate");
  TF_Output w = source("VariableV2", "w");
  TF_Output init = binary("Assign", "init", w, rate);
  TF_Output loss = binary("SquaredDifference", "loss", binary("Mul", "guess", w, x), y);
  TF_Output slope[1];
  TF_AddGradients(graph, &loss, 1, &w, 1, NULL, status, slope);
  check();
  TF_Output step = binary("AssignSub", "step", w, binary("Mul", "change", rate, slope[0]));

  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_Session* session = TF_NewSession(graph, options, status);
  check();
  TF_Output inputs[] = {x, y, rate};
  TF_Tensor* values[] = {scalar(2), scalar(6), scalar(0.1f)};
  for (int round = 0; round < 5; round++) {
    TF_Tensor* results[1];
    TF_SessionRun(session, NULL, inputs, values, 3, round ? &step : &init, results, 1, NULL, 0, NULL, status);
    check();
    printf("w = %.3f\n", *(float*)TF_TensorData(results[0]));
    TF_DeleteTensor(results[0]);
  }

  for (int i = 0; i < 3; i++) TF_DeleteTensor(values[i]);
  TF_CloseSession(session, status);
  TF_DeleteSession(session, status);
  TF_DeleteSessionOptions(options);
  TF_DeleteGraph(graph);
  TF_DeleteStatus(status);
}
