"""CUDA's names and HIP's, as data. A test compares each with a real hipify.

Only names that hipify is known to translate belong here. Any other counts as untranslated until the
fork's own code shows that it builds.
"""

from collections.abc import Iterator

# The regular spelling: the longest of these starts is replaced, and the rest of the name stays.
PREFIXES = {
    b"cuda": b"hip",
    b"cudaDevAttr": b"hipDeviceAttribute",
    b"cublas": b"hipblas",
    b"cusparse": b"hipsparse",
    b"cusolver": b"hipsolver",
    b"curand": b"hiprand",
    b"cufft": b"hipfft",
    b"nvrtc": b"hiprtc",
    b"cuModule": b"hipModule",
    b"cuCtx": b"hipCtx",
    b"cuDevice": b"hipDevice",
    b"cuMem": b"hipMem",
    b"cuStream": b"hipStream",
    b"CUDA_R_": b"HIP_R_",
    b"CUDA_C_": b"HIP_C_",
    b"CUBLAS": b"HIPBLAS",
    b"CUSPARSE": b"HIPSPARSE",
    b"CUFFT": b"HIPFFT",
    b"NVRTC": b"HIPRTC",
}

# Names with the regular spelling, as a start and its endings. `-` is the start alone.
_REGULAR = {
    "cuda": """Success GetLastError PeekAtLastError GetErrorString GetErrorName SetDevice
        SetDeviceFlags ChooseDevice RuntimeGetVersion DriverGetVersion LaunchKernel MemGetInfo
        MemPrefetchAsync MemAdvise PointerGetAttributes ProfilerStart ProfilerStop GetSymbolAddress
        CreateChannelDesc ChannelFormatDesc CreateTextureObject DestroyTextureObject
        TextureObject_t ResourceDesc TextureDesc Array_t MemPool_t MemoryTypeDevice MemoryTypeHost
        MemoryTypeManaged CpuDeviceId LimitMallocHeapSize ThreadExchangeStreamCaptureMode
        DataType""",
    "cudaError": """_t NotReady InvalidValue InvalidDevice NoDevice NotSupported Unknown
        InsufficientDriver InvalidConfiguration InvalidDeviceFunction IllegalAddress
        PeerAccessAlreadyEnabled PeerAccessNotEnabled LaunchFailure MemoryAllocation""",
    "cudaGetDevice": "- Count Properties",
    "cudaDevice": """Synchronize Reset GetAttribute CanAccessPeer EnablePeerAccess
        DisablePeerAccess GetStreamPriorityRange GetPCIBusId GetByPCIBusId GetLimit SetLimit
        SetCacheConfig GetDefaultMemPool ScheduleBlockingSync ScheduleSpin MapHost""",
    "cudaDevAttr": """WarpSize ComputeCapabilityMajor ComputeCapabilityMinor MaxThreadsPerBlock
        MaxThreadsPerMultiProcessor MaxSharedMemoryPerBlock MaxSharedMemoryPerMultiprocessor
        MaxRegistersPerBlock MaxGridDimX MaxGridDimY MaxGridDimZ MaxBlockDimX MaxBlockDimY
        MaxBlockDimZ ClockRate MemoryClockRate L2CacheSize ComputeMode PciBusId PciDeviceId""",
    "cudaMalloc": "- Async Managed Pitch Array 3D",
    "cudaFree": "- Async Array",
    "cudaMemcpy": """- Async Kind Default HostToDevice DeviceToHost DeviceToDevice HostToHost
        2D 2DAsync 3D Peer PeerAsync ToSymbol ToSymbolAsync FromSymbol FromSymbolAsync""",
    "cudaMemset": "- Async 2D",
    "cudaMemPool": "SetAttribute GetAttribute TrimTo SetAccess",
    "cudaHost": """Register RegisterDefault RegisterMapped RegisterPortable Unregister
        GetDevicePointer""",
    "cudaStream": """_t Create CreateWithFlags CreateWithPriority Destroy Synchronize Query
        WaitEvent AddCallback GetFlags GetPriority Default NonBlocking BeginCapture EndCapture
        IsCapturing GetCaptureInfo CaptureStatus CaptureStatusNone CaptureStatusActive
        CaptureStatusInvalidated CaptureMode CaptureModeGlobal CaptureModeRelaxed
        CaptureModeThreadLocal""",
    "cudaEvent": """_t Create CreateWithFlags Destroy Record Query Synchronize ElapsedTime Default
        DisableTiming BlockingSync Interprocess""",
    "cudaIpc": """MemHandle_t EventHandle_t GetMemHandle OpenMemHandle CloseMemHandle
        GetEventHandle OpenEventHandle MemLazyEnablePeerAccess""",
    "cudaGraph": """_t Exec_t Node_t Launch Instantiate InstantiateWithFlags Destroy ExecDestroy
        GetNodes""",
    "cudaFunc": """SetAttribute GetAttributes Attributes AttributeMaxDynamicSharedMemorySize
        SetCacheConfig CachePreferShared CachePreferL1""",
    "cudaOccupancyMax": """ActiveBlocksPerMultiprocessor ActiveBlocksPerMultiprocessorWithFlags
        PotentialBlockSize""",
    "cuModule": "Load LoadData LoadDataEx Unload GetFunction GetGlobal",
    "cuCtx": "GetCurrent SetCurrent GetDevice Synchronize",
    "cuDevice": "Get GetName GetAttribute PrimaryCtxRetain PrimaryCtxGetState",
    "cuMem": """Create Release Map Unmap SetAccess AddressReserve AddressFree
        GetAllocationGranularity""",
    "CUDA_R_": "8I 8U 32I 16F 16BF 32F 64F",
    "CUDA_C_": "32F 64F",
    "cublas": """Handle_t Status_t Operation_t Create Destroy SetStream GetStream SetPointerMode
        GetPointerMode SetMathMode Sgemm Dgemm Hgemm Sgemv Dgemv Saxpy Sdot GemmEx SgemmBatched
        SgemmStridedBatched DgemmStridedBatched GemmStridedBatchedEx""",
    "cublasLt": """Handle_t Create Destroy Matmul MatmulDesc_t MatmulDescCreate MatmulDescDestroy
        MatmulDescSetAttribute MatrixLayout_t MatrixLayoutCreate MatrixLayoutDestroy
        MatmulPreference_t MatmulPreferenceCreate MatmulPreferenceDestroy
        MatmulPreferenceSetAttribute MatmulAlgoGetHeuristic MatmulHeuristicResult_t Epilogue_t""",
    "CUBLAS_": """OP_N OP_T OP_C STATUS_SUCCESS STATUS_NOT_INITIALIZED STATUS_NOT_SUPPORTED
        STATUS_INVALID_VALUE POINTER_MODE_HOST POINTER_MODE_DEVICE COMPUTE_32F GEMM_DEFAULT""",
    "cusparse": "Handle_t Status_t Create Destroy SetStream SpMM CreateCoo CreateCsr CreateDnMat",
    "CUSPARSE_": "STATUS_SUCCESS INDEX_32I INDEX_BASE_ZERO OPERATION_NON_TRANSPOSE",
    "curand": """StatePhilox4_32_10_t Generator_t _init _uniform _uniform4 _normal _normal4
        _uniform_double""",
    "cufft": "Handle Result Complex Destroy SetStream ExecC2C ExecR2C ExecC2R",
    "CUFFT_": "SUCCESS",
    "nvrtc": """Program Result CreateProgram CompileProgram DestroyProgram GetProgramLog
        GetProgramLogSize GetErrorString AddNameExpression GetLoweredName""",
    "NVRTC_": "SUCCESS",
}

EXCEPTIONS = {
    b"cudaError": b"hipError_t",
    b"cudaDeviceProp": b"hipDeviceProp_t",
    b"cudaDeviceAttr": b"hipDeviceAttribute_t",
    b"cudaDevAttrMultiProcessorCount": b"hipDeviceAttributeMultiprocessorCount",
    b"cudaPointerAttributes": b"hipPointerAttribute_t",
    b"cudaDataType_t": b"hipDataType",
    b"cudaMallocHost": b"hipHostMalloc",
    b"cudaFreeHost": b"hipHostFree",
    b"cudaHostAlloc": b"hipHostMalloc",
    b"cudaHostAllocDefault": b"hipHostMallocDefault",
    b"cudaHostAllocMapped": b"hipHostMallocMapped",
    b"cudaHostAllocPortable": b"hipHostMallocPortable",
    b"cudaHostAllocWriteCombined": b"hipHostMallocWriteCombined",
    b"CUresult": b"hipError_t",
    b"CUDA_SUCCESS": b"hipSuccess",
    b"CUdevice": b"hipDevice_t",
    b"CUdeviceptr": b"hipDeviceptr_t",
    b"CUcontext": b"hipCtx_t",
    b"CUstream": b"hipStream_t",
    b"CUevent": b"hipEvent_t",
    b"CUmodule": b"hipModule_t",
    b"CUfunction": b"hipFunction_t",
    b"cuDeviceGetCount": b"hipGetDeviceCount",
    b"curandState": b"hiprandState_t",
    b"cuInit": b"hipInit",
    b"cuLaunchKernel": b"hipModuleLaunchKernel",
    b"cuGetErrorString": b"hipDrvGetErrorString",
    b"cuComplex": b"hipComplex",
    b"cuDoubleComplex": b"hipDoubleComplex",
    b"nvrtcGetPTX": b"hiprtcGetCode",
    b"nvrtcGetPTXSize": b"hiprtcGetCodeSize",
    b"__nv_bfloat16": b"__hip_bfloat16",
    b"__nv_bfloat162": b"__hip_bfloat162",
}

HEADERS = {
    b"cuda.h": b"hip/hip_runtime.h",
    b"cuda_runtime.h": b"hip/hip_runtime.h",
    b"cuda_runtime_api.h": b"hip/hip_runtime_api.h",
    b"cuda_fp16.h": b"hip/hip_fp16.h",
    b"cuda_bf16.h": b"hip/hip_bf16.h",
    b"cuComplex.h": b"hip/hip_complex.h",
    b"cublas_v2.h": b"hipblas/hipblas.h",
    b"cublasLt.h": b"hipblaslt/hipblaslt.h",
    b"cusparse.h": b"hipsparse/hipsparse.h",
    b"curand.h": b"hiprand/hiprand.h",
    b"curand_kernel.h": b"hiprand/hiprand_kernel.h",
    b"cufft.h": b"hipfft/hipfft.h",
    b"nvrtc.h": b"hip/hiprtc.h",
    b"cub/cub.cuh": b"hipcub/hipcub.hpp",
    b"cub/block/block_load.cuh": b"hipcub/hipcub.hpp",
    b"cub/block/block_store.cuh": b"hipcub/hipcub.hpp",
    b"cub/block/block_reduce.cuh": b"hipcub/hipcub.hpp",
    b"cub/device/device_radix_sort.cuh": b"hipcub/hipcub.hpp",
    b"cub/device/device_reduce.cuh": b"hipcub/hipcub.hpp",
    b"cub/device/device_scan.cuh": b"hipcub/hipcub.hpp",
}


def regular_names() -> Iterator[bytes]:
    for start, endings in _REGULAR.items():
        yield from (f"{start}{ending.strip('-')}".encode() for ending in endings.split())
