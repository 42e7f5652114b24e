# `npm run protobuf` turns schema/*.proto into generated/*_pb.ts.
version: v2
clean: true
inputs:
  - directory: packages/core/src/formats/protobuf/schema
plugins:
  - local: protoc-gen-es
    out: packages/core/src/formats/protobuf/generated
    opt: [target=ts, import_extension=ts]
