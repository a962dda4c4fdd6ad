"""What orbit.hip uses of libraries, translated by hip2py."""  # checksum 2b83a043

from __future__ import annotations  # isort: skip_file
from hip2py.lang import addr, Array, Enum, extern, f64, Func, i8, i32, i64, overloads, Ptr, Ref, Struct, u32, u64, void
from hip2py.lang.host import c_var, host, host_var

class ostream(Struct, pinned=True, size=272):
    @overloads("__lshift__")
    @extern("_ZNSolsEPFRSt8ios_baseS0_E")
    def lshift_Func_Ptr_ios_base_Ptr_ios_base(self, argument: Func[[Ptr[ios_base]], Ptr[ios_base]]) -> Ref[ostream]: ...

    @overloads("__lshift__")
    @extern("_ZNSolsEi")
    def lshift_i32(self, argument: i32) -> Ref[ostream]: ...

    @overloads("__lshift__")
    @extern("_ZNSolsEd")
    def lshift_f64(self, argument: f64) -> Ref[ostream]: ...

    @overloads("__lshift__")
    @extern("_ZNSolsEPFRSoS_E")
    def lshift_Func_Ptr_ostream_Ptr_ostream(self, argument: Func[[Ptr[ostream]], Ptr[ostream]]) -> Ref[ostream]: ...

class Init(Struct, pinned=True):
    @extern("_ZNSt8ios_base4InitC1Ev")
    def __init__(self) -> None: ...

    @extern("_ZNSt8ios_base4InitD1Ev")
    def destroy(self) -> None: ...

class hipError_t(Enum, base=u32):
    hipSuccess = 0
    hipErrorInvalidValue = 1
    hipErrorOutOfMemory = 2
    hipErrorMemoryAllocation = 2
    hipErrorNotInitialized = 3
    hipErrorInitializationError = 3
    hipErrorDeinitialized = 4
    hipErrorProfilerDisabled = 5
    hipErrorProfilerNotInitialized = 6
    hipErrorProfilerAlreadyStarted = 7
    hipErrorProfilerAlreadyStopped = 8
    hipErrorInvalidConfiguration = 9
    hipErrorInvalidPitchValue = 12
    hipErrorInvalidSymbol = 13
    hipErrorInvalidDevicePointer = 17
    hipErrorInvalidMemcpyDirection = 21
    hipErrorInsufficientDriver = 35
    hipErrorMissingConfiguration = 52
    hipErrorPriorLaunchFailure = 53
    hipErrorInvalidDeviceFunction = 98
    hipErrorNoDevice = 100
    hipErrorInvalidDevice = 101
    hipErrorInvalidImage = 200
    hipErrorInvalidContext = 201
    hipErrorContextAlreadyCurrent = 202
    hipErrorMapFailed = 205
    hipErrorMapBufferObjectFailed = 205
    hipErrorUnmapFailed = 206
    hipErrorArrayIsMapped = 207
    hipErrorAlreadyMapped = 208
    hipErrorNoBinaryForGpu = 209
    hipErrorAlreadyAcquired = 210
    hipErrorNotMapped = 211
    hipErrorNotMappedAsArray = 212
    hipErrorNotMappedAsPointer = 213
    hipErrorECCNotCorrectable = 214
    hipErrorUnsupportedLimit = 215
    hipErrorContextAlreadyInUse = 216
    hipErrorPeerAccessUnsupported = 217
    hipErrorInvalidKernelFile = 218
    hipErrorInvalidGraphicsContext = 219
    hipErrorInvalidSource = 300
    hipErrorFileNotFound = 301
    hipErrorSharedObjectSymbolNotFound = 302
    hipErrorSharedObjectInitFailed = 303
    hipErrorOperatingSystem = 304
    hipErrorInvalidHandle = 400
    hipErrorInvalidResourceHandle = 400
    hipErrorIllegalState = 401
    hipErrorNotFound = 500
    hipErrorNotReady = 600
    hipErrorIllegalAddress = 700
    hipErrorLaunchOutOfResources = 701
    hipErrorLaunchTimeOut = 702
    hipErrorPeerAccessAlreadyEnabled = 704
    hipErrorPeerAccessNotEnabled = 705
    hipErrorSetOnActiveProcess = 708
    hipErrorContextIsDestroyed = 709
    hipErrorAssert = 710
    hipErrorHostMemoryAlreadyRegistered = 712
    hipErrorHostMemoryNotRegistered = 713
    hipErrorLaunchFailure = 719
    hipErrorCooperativeLaunchTooLarge = 720
    hipErrorNotSupported = 801
    hipErrorStreamCaptureUnsupported = 900
    hipErrorStreamCaptureInvalidated = 901
    hipErrorStreamCaptureMerge = 902
    hipErrorStreamCaptureUnmatched = 903
    hipErrorStreamCaptureUnjoined = 904
    hipErrorStreamCaptureIsolation = 905
    hipErrorStreamCaptureImplicit = 906
    hipErrorCapturedEvent = 907
    hipErrorStreamCaptureWrongThread = 908
    hipErrorGraphExecUpdateFailure = 910
    hipErrorInvalidChannelDescriptor = 911
    hipErrorInvalidTexture = 912
    hipErrorUnknown = 999
    hipErrorRuntimeMemory = 1052
    hipErrorRuntimeOther = 1053
    hipErrorTbd = 1054

class _Setprecision(Struct):
    _M_n: i32

class ios_base(Struct, pinned=True):
    vtable: Ptr[Ptr[void]]
    _M_precision: i64
    _M_width: i64
    _M_flags: _Ios_Fmtflags
    _M_exception: _Ios_Iostate
    _M_streambuf_state: _Ios_Iostate
    _M_callbacks: Ptr[_Callback_list]
    _M_word_zero: _Words
    _M_local_word: Array[_Words, 8]
    _M_word_size: i32
    _M_word: Ptr[_Words]
    _M_ios_locale: locale

    @host
    def setf(self, _fmtfl: _Ios_Fmtflags, _mask: _Ios_Fmtflags) -> _Ios_Fmtflags:
        _old = self._M_flags
        iand_Ios_Fmtflags_Ios_Fmtflags(self._M_flags, invert_Ios_Fmtflags(_mask))
        ior_Ios_Fmtflags_Ios_Fmtflags(self._M_flags, and_Ios_Fmtflags_Ios_Fmtflags(_fmtfl, _mask))
        return _old

class _Ios_Fmtflags(Enum):
    _S_boolalpha = 1
    _S_dec = 2
    _S_fixed = 4
    _S_hex = 8
    _S_internal = 16
    _S_left = 32
    _S_oct = 64
    _S_right = 128
    _S_scientific = 256
    _S_showbase = 512
    _S_showpoint = 1024
    _S_showpos = 2048
    _S_skipws = 4096
    _S_unitbuf = 8192
    _S_uppercase = 16384
    _S_adjustfield = 176
    _S_basefield = 74
    _S_floatfield = 260
    _S_ios_fmtflags_end = 65536
    _S_ios_fmtflags_max = 2147483647
    _S_ios_fmtflags_min = -2147483648

class _Ios_Iostate(Enum):
    _S_goodbit = 0
    _S_badbit = 1
    _S_eofbit = 2
    _S_failbit = 4
    _S_ios_iostate_end = 65536
    _S_ios_iostate_max = 2147483647
    _S_ios_iostate_min = -2147483648

class _Callback_list(Struct):
    _M_next: Ptr[_Callback_list]
    _M_fn: Func[[event, Ptr[ios_base], i32], void]
    _M_index: i32
    _M_refcount: i32

class _Words(Struct):
    _M_pword: Ptr[void]
    _M_iword: i64

class locale(Struct, pinned=True):
    _M_impl: Ptr[_Impl]

class event(Enum, base=u32):
    erase_event = 0
    imbue_event = 1
    copyfmt_event = 2

class _Impl(Struct, pinned=True):
    _M_refcount: i32
    _M_facets: Ptr[Ptr[facet]]
    _M_facets_size: u64
    _M_caches: Ptr[Ptr[facet]]
    _M_names: Ptr[Ptr[i8]]

class facet(Struct, pinned=True):
    vtable: Ptr[Ptr[void]]
    _M_refcount: i32

_S_fixed = _Ios_Fmtflags._S_fixed
_S_floatfield = _Ios_Fmtflags._S_floatfield
cout = c_var("_ZSt4cout", ostream)
_ioinit = host_var(Init)
_dso_handle = c_var("__dso_handle", i8)

@host
def initialize_ioinit() -> None:
    global _ioinit
    _ioinit = Init()
    cxa_atexit(Init.destroy, addr(_ioinit), addr(_dso_handle))

@extern
def hipMallocManaged(dev_ptr: Ptr[void], size: u64, flags: u32) -> hipError_t: ...

@extern
def hipDeviceSynchronize() -> hipError_t: ...

@overloads("__lshift__", ostream, _Setprecision)
@extern("_ZStlsIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_St13_Setprecision")
def lshift_ostream_Setprecision(argument: Ref[ostream], argument_2: _Setprecision) -> Ref[ostream]: ...

@host
def fixed(_base: Ref[ios_base]) -> Ref[ios_base]:
    _base.setf(_S_fixed, _S_floatfield)
    return _base[0]

@host
def setprecision(_n: i32) -> _Setprecision:
    return _Setprecision(_n)

@overloads("__lshift__", ostream)
@extern("_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc")
def lshift_ostream_i8_ptr(argument: Ref[ostream], argument_2: Ptr[i8]) -> Ref[ostream]: ...

@extern("_ZSt4endlIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_")
def endl(argument: Ref[ostream]) -> Ref[ostream]: ...

@extern
def hipFree(ptr: Ptr[void]) -> hipError_t: ...

@extern("__cxa_atexit")
def cxa_atexit(argument: Ptr[void], argument_2: Ptr[void], argument_3: Ptr[void]) -> i32: ...

@host
def iand_Ios_Fmtflags_Ios_Fmtflags(_a: Ref[_Ios_Fmtflags], _b: _Ios_Fmtflags) -> Ref[_Ios_Fmtflags]:
    _a[0] = and_Ios_Fmtflags_Ios_Fmtflags(_a[0], _b)
    return _a[0]

@host
def invert_Ios_Fmtflags(_a: _Ios_Fmtflags) -> _Ios_Fmtflags:
    return ~_a

@host
def ior_Ios_Fmtflags_Ios_Fmtflags(_a: Ref[_Ios_Fmtflags], _b: _Ios_Fmtflags) -> Ref[_Ios_Fmtflags]:
    _a[0] = or_Ios_Fmtflags_Ios_Fmtflags(_a[0], _b)
    return _a[0]

@host
def and_Ios_Fmtflags_Ios_Fmtflags(_a: _Ios_Fmtflags, _b: _Ios_Fmtflags) -> _Ios_Fmtflags:
    return _a & _b

@host
def or_Ios_Fmtflags_Ios_Fmtflags(_a: _Ios_Fmtflags, _b: _Ios_Fmtflags) -> _Ios_Fmtflags:
    return _a | _b

SOURCE_MAP = {
    "ios_base.setf": None,
    "initialize_ioinit": None,
    "fixed": None,
    "setprecision": None,
    "iand_Ios_Fmtflags_Ios_Fmtflags": None,
    "invert_Ios_Fmtflags": None,
    "ior_Ios_Fmtflags_Ios_Fmtflags": None,
    "and_Ios_Fmtflags_Ios_Fmtflags": None,
    "or_Ios_Fmtflags_Ios_Fmtflags": None,
    "Vec.__mul__": ("0578d9ac", "orbit.hip", "0:13:1 1:13:55"),
    "Vec.length": ("947489ee", "orbit.hip", "0:14:1 1:14:54"),
    "Vec.__iadd__": ("bb6e996e", "orbit.hip", "0:15:1 1:16:7 2:17:7"),
    "gravity": ("35303e8f", "orbit.hip", "0:27:1 1:28:10 2:29:3"),
    "advance": ("da9582b0", "orbit.hip", "0:32:1 1:33:19 2:34:12 3:35:21 4:36:21 5:38:24"),
    "main": ("c1879f7e", "orbit.hip", "0:41:1 1:42:11 2:43:3 3:44:12 4:45:12 5:46:16 6:48:3 7:49:3 8:51:27 9:52:12 10:53:87 11:55:3"),
}
