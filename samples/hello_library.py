"""What hello.hip uses of libraries, translated by hip2py."""  # checksum 58e6f78f

from __future__ import annotations  # isort: skip_file
from hip2py.lang import Enum, extern, i8, i32, overloads, Ptr, Ref, Struct, u32, u64, void
from hip2py.lang.host import c_var, host

class Vector_base_int(Struct, pinned=True):
    _M_impl: _Vector_impl

    @host
    def __init__(self, _n: u64, _a: Ref[allocator_int] = ()) -> None:
        self._M_impl = _Vector_impl(_a[0])
        self._M_create_storage(_n)

    @host
    def destroy(self) -> None:
        self._M_deallocate(self._M_impl._M_start, self._M_impl._M_end_of_storage - self._M_impl._M_start)
        self._M_impl.destroy()

    @host
    def _M_create_storage(self, _n: u64) -> None:
        self._M_impl._M_start = self._M_allocate(_n)
        self._M_impl._M_finish = self._M_impl._M_start
        self._M_impl._M_end_of_storage = self._M_impl._M_start + _n

    @host
    def _M_get_Tp_allocator(self) -> Ref[allocator_int]:
        return Ptr[allocator_int](self)[0]

    @host
    def _M_deallocate(self, _p: Ptr[i32], _n: u64) -> None:
        if _p:
            allocator_traits_deallocate(Ptr[allocator_int](self)[0], _p, _n)

    @host
    def _M_allocate(self, _n: u64) -> Ptr[i32]:
        return allocator_traits_allocate(Ptr[allocator_int](self)[0], _n) if _n != 0 else Ptr[i32](None)

class vector_int(Vector_base_int, pinned=True):
    @host
    def __init__(self, _n: u64, _a: Ref[allocator_int] = ()) -> None:
        Vector_base_int.__init__(self, vector__S_check_init_len(_n, _a[0]), _a[0])
        self._M_default_initialize(_n)

    @host
    def __getitem__(self, _n: u64) -> Ref[i32]:
        return self._M_impl._M_start[_n]

    @host
    def destroy(self) -> None:
        _Destroy_int_ptr_int(self._M_impl._M_start, self._M_impl._M_finish, self._M_get_Tp_allocator())
        Vector_base_int.destroy(self)

    @host
    def data(self) -> Ptr[i32]:
        return self._M_data_ptr(self._M_impl._M_start)

    @host
    def begin(self) -> normal_iterator_int_ptr_vector_int:
        return normal_iterator_int_ptr_vector_int(self._M_impl._M_start)

    @host
    def end(self) -> normal_iterator_int_ptr_vector_int:
        return normal_iterator_int_ptr_vector_int(self._M_impl._M_finish)

    @host
    def _M_default_initialize(self, _n: u64) -> None:
        self._M_impl._M_finish = _uninitialized_default_n_a(self._M_impl._M_start, _n, self._M_get_Tp_allocator())

    @host
    def _M_data_ptr(self, _ptr: Ptr[i32]) -> Ptr[i32]:
        return _ptr

class _allocator_base_int_(Struct, pinned=True):
    @overloads("__init__")
    @host
    def init(self) -> None:
        pass

    @overloads("__init__")
    @host
    def init_new_allocator_int(self, _: Ref[_allocator_base_int_]) -> None:
        pass

    @host
    def max_size(self) -> u64:
        return self._M_max_size()

    @host
    def _M_max_size(self) -> u64:
        return 0x1fffffffffffffff

    @host
    def deallocate(self, _p: Ptr[i32], _n: u64) -> None:
        delete(_p, _n * 4)

    @host
    def allocate(self, _n: u64, _: Ptr[void]) -> Ptr[i32]:
        if _n > self._M_max_size():
            if _n > 0x3fffffffffffffff:
                _throw_bad_array_new_length()
            _throw_bad_alloc()
        return Ptr[i32](new(_n * 4))

class allocator_int(_allocator_base_int_, pinned=True):
    @overloads("__init__")
    @host
    def init(self) -> None:
        _allocator_base_int_.init(self)

    @overloads("__init__")
    @host
    def init_allocator_int(self, _a: Ref[allocator_int]) -> None:
        self.init_new_allocator_int(_a[0])

class normal_iterator_int_ptr_vector_int(Struct):
    _M_current: Ptr[i32]

    @host
    def deref(self) -> Ref[i32]:
        return self._M_current[0]

    @host
    def increment(self) -> Ref[normal_iterator_int_ptr_vector_int]:
        self._M_current += 1
        return self[0]

    @host
    def base(self) -> Ref[Ptr[i32]]:
        return self._M_current

    @host
    def __init__(self, _i: Ref[Ptr[i32]]) -> None:
        self._M_current = _i[0]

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

class hipMemcpyKind(Enum, base=u32):
    hipMemcpyHostToHost = 0
    hipMemcpyHostToDevice = 1
    hipMemcpyDeviceToHost = 2
    hipMemcpyDeviceToDevice = 3
    hipMemcpyDefault = 4
    hipMemcpyDeviceToDeviceNoCU = 1024

class _Vector_impl_data(Struct, pinned=True):
    _M_start: Ptr[i32]
    _M_finish: Ptr[i32]
    _M_end_of_storage: Ptr[i32]

    @host
    def __init__(self) -> None:
        self._M_start = None
        self._M_finish = None
        self._M_end_of_storage = None

class _Vector_impl(_Vector_impl_data, pinned=True):
    @host
    def __init__(self, _a: Ref[allocator_int]) -> None:
        Ptr[allocator_int](self).init_allocator_int(_a[0])
        _Vector_impl_data.__init__(self)

    @host
    def destroy(self) -> None:
        pass

class input_iterator_tag(Struct):
    pass

class forward_iterator_tag(input_iterator_tag):
    pass

class bidirectional_iterator_tag(forward_iterator_tag):
    pass

class random_access_iterator_tag(bidirectional_iterator_tag):
    pass

hipSuccess = hipError_t.hipSuccess
hipMemcpyHostToDevice = hipMemcpyKind.hipMemcpyHostToDevice
hipMemcpyDeviceToHost = hipMemcpyKind.hipMemcpyDeviceToHost
stderr = c_var("stderr", Ptr[void])

@extern
def hipMalloc(ptr: Ptr[void], size: u64) -> hipError_t: ...

@extern
def fprintf(argument: Ptr[void], argument_2: Ptr[void], *values) -> i32: ...

@extern
def hipGetErrorString(hipError: hipError_t) -> Ptr[i8]: ...

@extern
def exit(argument: i32) -> None: ...

@extern
def hipMemcpy(dst: Ptr[void], src: Ptr[void], sizeBytes: u64, kind: hipMemcpyKind) -> hipError_t: ...

@extern
def hipGetLastError() -> hipError_t: ...

@extern
def hipFree(ptr: Ptr[void]) -> hipError_t: ...

@overloads("__ne__", normal_iterator_int_ptr_vector_int)
@host
def ne_normal_iterator_int_ptr_vector_int(_lhs: Ref[normal_iterator_int_ptr_vector_int],
        _rhs: Ref[normal_iterator_int_ptr_vector_int]) -> bool:
    return _lhs.base() != _rhs.base()

@host
def vector__S_check_init_len(_n: u64, _a: Ref[allocator_int]) -> u64:
    if _n > vector__S_max_size(allocator_int(_a[0])):
        _throw_length_error("cannot create std::vector larger than max_size()")
    return _n

@host
def _Destroy_int_ptr_int(_first: Ptr[i32], _last: Ptr[i32], _: Ref[allocator_int]) -> None:
    _Destroy_int_ptr(_first, _last)

@host
def vector__S_max_size(_a: Ref[allocator_int]) -> u64:
    _diffmax = u64(0x1fffffffffffffff)
    _allocmax = allocator_traits_max_size(_a[0])
    return min(_diffmax, _allocmax)

@extern("_ZSt20__throw_length_errorPKc")
def _throw_length_error(argument: Ptr[i8]) -> None: ...

@host
def _uninitialized_default_n_a(_first: Ptr[i32], _n: u64, _: Ref[allocator_int]) -> Ptr[i32]:
    return _uninitialized_default_n(_first, _n)

@host
def _Destroy_int_ptr(_first: Ptr[i32], _last: Ptr[i32]) -> None:
    _Destroy_aux__destroy(_first, _last)

@host
def allocator_traits_max_size(_a: Ref[allocator_int]) -> u64:
    return _a.max_size()

@host
def min(_a: Ref[u64], _b: Ref[u64]) -> Ref[u64]:
    if _b[0] < _a[0]:
        return _b[0]
    return _a[0]

@host
def _uninitialized_default_n(_first: Ptr[i32], _n: u64) -> Ptr[i32]:
    _can_fill = True
    return _uninitialized_default_n_1__uninit_default_n(_first, _n)

@host
def _Destroy_aux__destroy(_: Ptr[i32], _2: Ptr[i32]) -> None:
    pass

@host
def allocator_traits_deallocate(_a: Ref[allocator_int], _p: Ptr[i32], _n: u64) -> None:
    _a.deallocate(_p, _n)

@host
def allocator_traits_allocate(_a: Ref[allocator_int], _n: u64) -> Ptr[i32]:
    return _a.allocate(_n, None)

@host
def _uninitialized_default_n_1__uninit_default_n(_first: Ptr[i32], _n: u64) -> Ptr[i32]:
    if _n > 0:
        _val = _first
        _Construct(_val)
        _first += 1
        _first = fill_n(_first, _n - 1, _val[0])
    return _first

@host
def _Construct(_p: Ptr[i32]) -> None:
    _p[0] = 0

@host
def fill_n(_first: Ptr[i32], _n: u64, _value: Ref[i32]) -> Ptr[i32]:
    _iterator_category(_first)
    return _fill_n_a(_first, _size_to_integer(_n), _value[0], random_access_iterator_tag())

@extern("_ZdlPvm")
def delete(argument: Ptr[void], argument_2: u64) -> None: ...

@extern("_ZSt28__throw_bad_array_new_lengthv")
def _throw_bad_array_new_length() -> None: ...

@extern("_ZSt17__throw_bad_allocv")
def _throw_bad_alloc() -> None: ...

@extern("_Znwm")
def new(argument: u64) -> Ptr[void]: ...

@host
def _iterator_category(_: Ref[Ptr[i32]]) -> random_access_iterator_tag:
    return random_access_iterator_tag()

@host
def _fill_n_a(_first: Ptr[i32], _n: u64, _value: Ref[i32], _: random_access_iterator_tag) -> Ptr[i32]:
    if _n <= 0:
        return _first
    _fill_a(_first, _first + _n, _value[0])
    return _first + _n

@host
def _size_to_integer(_n: u64) -> u64:
    return _n

@host
def _fill_a(_first: Ptr[i32], _last: Ptr[i32], _value: Ref[i32]) -> None:
    _fill_a1(_first, _last, _value[0])

@host
def _fill_a1(_first: Ptr[i32], _last: Ptr[i32], _value: Ref[i32]) -> None:
    _tmp = _value[0]
    while _first != _last:
        _first[0] = _tmp
        _first += 1

SOURCE_MAP = {
    "Vector_base_int.__init__": None,
    "Vector_base_int.destroy": None,
    "Vector_base_int._M_create_storage": None,
    "Vector_base_int._M_get_Tp_allocator": None,
    "Vector_base_int._M_deallocate": None,
    "Vector_base_int._M_allocate": None,
    "vector_int.__init__": None,
    "vector_int.__getitem__": None,
    "vector_int.destroy": None,
    "vector_int.data": None,
    "vector_int.begin": None,
    "vector_int.end": None,
    "vector_int._M_default_initialize": None,
    "vector_int._M_data_ptr": None,
    "_allocator_base_int_.init": None,
    "_allocator_base_int_.init_new_allocator_int": None,
    "_allocator_base_int_.max_size": None,
    "_allocator_base_int_._M_max_size": None,
    "_allocator_base_int_.deallocate": None,
    "_allocator_base_int_.allocate": None,
    "allocator_int.init": None,
    "allocator_int.init_allocator_int": None,
    "normal_iterator_int_ptr_vector_int.deref": None,
    "normal_iterator_int_ptr_vector_int.increment": None,
    "normal_iterator_int_ptr_vector_int.base": None,
    "normal_iterator_int_ptr_vector_int.__init__": None,
    "_Vector_impl_data.__init__": None,
    "_Vector_impl.__init__": None,
    "_Vector_impl.destroy": None,
    "ne_normal_iterator_int_ptr_vector_int": None,
    "vector__S_check_init_len": None,
    "_Destroy_int_ptr_int": None,
    "vector__S_max_size": None,
    "_uninitialized_default_n_a": None,
    "_Destroy_int_ptr": None,
    "allocator_traits_max_size": None,
    "min": None,
    "_uninitialized_default_n": None,
    "_Destroy_aux__destroy": None,
    "allocator_traits_deallocate": None,
    "allocator_traits_allocate": None,
    "_uninitialized_default_n_1__uninit_default_n": None,
    "_Construct": None,
    "fill_n": None,
    "_iterator_category": None,
    "_fill_n_a": None,
    "_size_to_integer": None,
    "_fill_a": None,
    "_fill_a1": None,
    "square": ("87d69bce", "hello.hip", "0:18:1 1:19:7 2:20:9 3:20:15 4:21:9 5:21:24"),
    "main": ("7acefc95", "hello.hip", "0:24:1 1:25:13 2:26:20 3:27:12 4:27:41 5:29:8 6:30:3 7:30:3 8:30:3 9:30:3 10:31:3 11:31:3 12:31:3 14:31:3 15:32:3 16:33:3 17:33:3 18:33:3 19:33:3 20:34:3 21:34:3 22:34:3 24:34:3 25:35:3 26:35:3 27:35:3 28:35:3 29:37:8 30:38:20 31:38:32 32:39:3 33:40:1"),
}
