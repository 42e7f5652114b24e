// The enums and macros of every header, with C's values.

/** The outcome of a call. */
export type TF_Code = number;
export const TF_OK = 0;
export const TF_CANCELLED = 1;
export const TF_UNKNOWN = 2;
export const TF_INVALID_ARGUMENT = 3;
export const TF_DEADLINE_EXCEEDED = 4;
export const TF_NOT_FOUND = 5;
export const TF_ALREADY_EXISTS = 6;
export const TF_PERMISSION_DENIED = 7;
export const TF_RESOURCE_EXHAUSTED = 8;
export const TF_FAILED_PRECONDITION = 9;
export const TF_ABORTED = 10;
export const TF_OUT_OF_RANGE = 11;
export const TF_UNIMPLEMENTED = 12;
export const TF_INTERNAL = 13;
export const TF_UNAVAILABLE = 14;
export const TF_DATA_LOSS = 15;
export const TF_UNAUTHENTICATED = 16;

/** The type of a tensor's elements. */
export type TF_DataType = number;
export const TF_FLOAT = 1;
export const TF_DOUBLE = 2;
export const TF_INT32 = 3;
export const TF_UINT8 = 4;
export const TF_INT16 = 5;
export const TF_INT8 = 6;
export const TF_STRING = 7;
export const TF_COMPLEX64 = 8;
export const TF_COMPLEX = 8;
export const TF_INT64 = 9;
export const TF_BOOL = 10;
export const TF_QINT8 = 11;
export const TF_QUINT8 = 12;
export const TF_QINT32 = 13;
export const TF_BFLOAT16 = 14;
export const TF_QINT16 = 15;
export const TF_QUINT16 = 16;
export const TF_UINT16 = 17;
export const TF_COMPLEX128 = 18;
export const TF_HALF = 19;
export const TF_RESOURCE = 20;
export const TF_VARIANT = 21;
export const TF_UINT32 = 22;
export const TF_UINT64 = 23;
export const TF_FLOAT8_E5M2 = 24;
export const TF_FLOAT8_E4M3FN = 25;
export const TF_FLOAT8_E4M3FNUZ = 26;
export const TF_FLOAT8_E4M3B11FNUZ = 27;
export const TF_FLOAT8_E5M2FNUZ = 28;
export const TF_INT4 = 29;
export const TF_UINT4 = 30;

/** The kind of an attr, or of the items of a list attr. */
export type TF_AttrType = number;
export const TF_ATTR_STRING = 0;
export const TF_ATTR_INT = 1;
export const TF_ATTR_FLOAT = 2;
export const TF_ATTR_BOOL = 3;
export const TF_ATTR_TYPE = 4;
export const TF_ATTR_SHAPE = 5;
export const TF_ATTR_TENSOR = 6;
export const TF_ATTR_PLACEHOLDER = 7;
export const TF_ATTR_FUNC = 8;

/** What happens when an op's input is on another device. */
export type TFE_ContextDevicePlacementPolicy = number;
export const TFE_DEVICE_PLACEMENT_EXPLICIT = 0;
export const TFE_DEVICE_PLACEMENT_WARN = 1;
export const TFE_DEVICE_PLACEMENT_SILENT = 2;
export const TFE_DEVICE_PLACEMENT_SILENT_FOR_INT32 = 3;

/** Where a string keeps its bytes. */
export type TF_TString_Type = number;
export const TF_TSTR_SMALL = 0;
export const TF_TSTR_LARGE = 1;
export const TF_TSTR_OFFSET = 2;
export const TF_TSTR_VIEW = 3;
export const TF_TSTR_TYPE_MASK = 3;

/** The severity of a log line. */
export type TF_LogLevel = number;
export const TF_INFO = 0;
export const TF_WARNING = 1;
export const TF_ERROR = 2;
export const TF_FATAL = 3;

/** A setting of a graph optimiser that may be left alone. */
export type TF_TriState = number;
export const TF_TriState_Default = 0;
export const TF_TriState_Off = 1;
export const TF_TriState_On = 2;

/** The kind of a file system's option. */
export type TF_Filesystem_Option_Type = number;
export const TF_Filesystem_Option_Type_Int = 0;
export const TF_Filesystem_Option_Type_Real = 1;
export const TF_Filesystem_Option_Type_Buffer = 2;
export const TF_Filesystem_Num_Option_Types = 3;

// Versions of the custom device and graph optimiser interfaces.
export const TFE_CUSTOM_DEVICE_VERSION = 4;
export const GO_MAJOR = 0;
export const GO_MINOR = 0;
export const GO_PATCH = 1;
