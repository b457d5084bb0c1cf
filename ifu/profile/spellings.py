"""CUDA's names and HIP's, as data. A test compares each with a real hipify.

Only names that hipify is known to translate belong here. Any other counts as untranslated until the
fork's own code shows that it builds.
"""

import re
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
    b"cu": b"hip",
    b"nvtx": b"roctx",
    b"CUDA_R_": b"HIP_R_",
    b"CUDA_C_": b"HIP_C_",
    b"CUBLAS": b"HIPBLAS",
    b"CUSPARSE": b"HIPSPARSE",
    b"CUFFT": b"HIPFFT",
    b"CURAND": b"HIPRAND",
    b"CUSOLVER": b"HIPSOLVER",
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
        DataType GetDeviceFlags GetSymbolSize LaunchHostFunc LaunchCooperativeKernel ComputeMode
        MemoryType MemoryTypeUnregistered LimitStackSize LimitPrintfFifoSize Extent Pos PitchedPtr
        MemAttachGlobal MemAttachHost MemAccessDesc MemLocation MemLocationTypeDevice Array
        MemAllocationTypePinned MemAccessFlagsProtReadWrite MemRangeGetAttribute OccupancyDefault
        BindTexture UnbindTexture SurfaceObject_t ReadModeElementType FilterModePoint
        FilterModeLinear AddressModeClamp AddressModeWrap AddressModeBorder ResourceTypeLinear
        ResourceTypeArray ChannelFormatKindFloat ChannelFormatKindUnsigned""",
    "cudaMemAdvise": "SetReadMostly SetPreferredLocation SetAccessedBy UnsetReadMostly",
    "cudaUserObject": "_t Create Retain Release NoDestructorSync",
    "cudaError": """_t NotReady InvalidValue InvalidDevice NoDevice NotSupported Unknown
        InsufficientDriver InvalidConfiguration InvalidDeviceFunction IllegalAddress
        PeerAccessAlreadyEnabled PeerAccessNotEnabled LaunchFailure MemoryAllocation Assert
        InitializationError InvalidDevicePointer InvalidResourceHandle InvalidSymbol
        InvalidMemcpyDirection LaunchOutOfResources PeerAccessUnsupported ContextIsDestroyed
        HostMemoryAlreadyRegistered HostMemoryNotRegistered SetOnActiveProcess""",
    "cudaGetDevice": "- Count Properties",
    "cudaDevice": """Synchronize Reset GetAttribute CanAccessPeer EnablePeerAccess
        DisablePeerAccess GetStreamPriorityRange GetPCIBusId GetByPCIBusId GetLimit SetLimit
        SetCacheConfig GetDefaultMemPool ScheduleBlockingSync ScheduleSpin MapHost GetCacheConfig
        GetMemPool SetMemPool GetP2PAttribute ScheduleAuto ScheduleYield SetSharedMemConfig""",
    "cudaDevAttr": """WarpSize ComputeCapabilityMajor ComputeCapabilityMinor MaxThreadsPerBlock
        MaxThreadsPerMultiProcessor MaxSharedMemoryPerBlock MaxSharedMemoryPerMultiprocessor
        MaxRegistersPerBlock MaxGridDimX MaxGridDimY MaxGridDimZ MaxBlockDimX MaxBlockDimY
        MaxBlockDimZ ClockRate MemoryClockRate L2CacheSize ComputeMode PciBusId PciDeviceId
        ConcurrentManagedAccess ManagedMemory PageableMemoryAccess CooperativeLaunch Integrated
        ConcurrentKernels CanMapHostMemory TotalConstantMemory""",
    "cudaMalloc": "- Async Managed Pitch Array 3D 3DArray FromPoolAsync",
    "cudaFree": "- Async Array",
    "cudaMemcpy": """- Async Kind Default HostToDevice DeviceToHost DeviceToDevice HostToHost
        2D 2DAsync 3D Peer PeerAsync ToSymbol ToSymbolAsync FromSymbol FromSymbolAsync 3DAsync
        3DParms 2DToArray ToArray""",
    "cudaMemset": "- Async 2D 2DAsync 3D",
    "cudaMemPool": """SetAttribute GetAttribute TrimTo SetAccess Create Destroy Props
        AttrReleaseThreshold AttrReservedMemCurrent AttrUsedMemCurrent AttrUsedMemHigh""",
    "cudaHost": """Register RegisterDefault RegisterMapped RegisterPortable Unregister
        GetDevicePointer GetFlags RegisterIoMemory Fn_t NodeParams""",
    "cudaStream": """_t Create CreateWithFlags CreateWithPriority Destroy Synchronize Query
        WaitEvent AddCallback GetFlags GetPriority Default NonBlocking BeginCapture EndCapture
        IsCapturing GetCaptureInfo CaptureStatus CaptureStatusNone CaptureStatusActive
        CaptureStatusInvalidated CaptureMode CaptureModeGlobal CaptureModeRelaxed
        CaptureModeThreadLocal Callback_t AttachMemAsync GetCaptureInfo_v2
        SetCaptureDependencies UpdateCaptureDependencies""",
    "cudaEvent": """_t Create CreateWithFlags Destroy Record Query Synchronize ElapsedTime Default
        DisableTiming BlockingSync Interprocess RecordWithFlags""",
    "cudaIpc": """MemHandle_t EventHandle_t GetMemHandle OpenMemHandle CloseMemHandle
        GetEventHandle OpenEventHandle MemLazyEnablePeerAccess""",
    "cudaGraph": """_t Exec_t Node_t Launch Instantiate InstantiateWithFlags Destroy ExecDestroy
        GetNodes Create Clone Upload ExecUpdate ExecUpdateResult AddKernelNode AddHostNode
        AddMemcpyNode AddMemsetNode AddEmptyNode AddDependencies AddEventRecordNode
        AddEventWaitNode NodeType NodeGetType NodeTypeKernel KernelNodeGetParams
        KernelNodeSetParams RetainUserObject UserObjectMove DebugDotPrint""",
    "cudaFunc": """SetAttribute GetAttributes Attributes AttributeMaxDynamicSharedMemorySize
        SetCacheConfig CachePreferShared CachePreferL1 CachePreferNone
        AttributePreferredSharedMemoryCarveout""",
    "cudaOccupancyMax": """ActiveBlocksPerMultiprocessor ActiveBlocksPerMultiprocessorWithFlags
        PotentialBlockSize""",
    "cuModule": "Load LoadData LoadDataEx Unload GetFunction GetGlobal",
    "cuCtx": "GetCurrent SetCurrent GetDevice Synchronize Create Destroy",
    "cu": "Init DriverGetVersion FuncGetAttribute PointerGetAttribute StreamSynchronize",
    "nvtx": "MarkA RangePushA RangePush RangePop RangeStartA",
    "cuDevice": "Get GetName GetAttribute PrimaryCtxRetain PrimaryCtxGetState",
    "cuMem": """Create Release Map Unmap SetAccess AddressReserve AddressFree
        GetAllocationGranularity""",
    "CUDA_R_": "8I 8U 32I 16F 16BF 32F 64F",
    "CUDA_C_": "32F 64F",
    "cublas": """Handle_t Status_t Operation_t Create Destroy SetStream GetStream SetPointerMode
        GetPointerMode SetMathMode Sgemm Dgemm Hgemm Sgemv Dgemv Saxpy Sdot GemmEx SgemmBatched
        SgemmStridedBatched DgemmStridedBatched GemmStridedBatchedEx Cgemm Zgemm DgemmBatched
        Daxpy Ddot Sscal Dscal Snrm2 Dnrm2 Scopy Strsm Dtrsm Sgeam SetVector GetVector SetMatrix
        GetMatrix GemmAlgo_t ComputeType_t FillMode_t PointerMode_t SetWorkspace""",
    "cublasLt": """Handle_t Create Destroy Matmul MatmulDesc_t MatmulDescCreate MatmulDescDestroy
        MatmulDescSetAttribute MatrixLayout_t MatrixLayoutCreate MatrixLayoutDestroy
        MatmulPreference_t MatmulPreferenceCreate MatmulPreferenceDestroy
        MatmulPreferenceSetAttribute MatmulAlgoGetHeuristic MatmulHeuristicResult_t Epilogue_t""",
    "CUBLAS_": """OP_N OP_T OP_C STATUS_SUCCESS STATUS_NOT_INITIALIZED STATUS_NOT_SUPPORTED
        STATUS_INVALID_VALUE POINTER_MODE_HOST POINTER_MODE_DEVICE COMPUTE_32F GEMM_DEFAULT
        STATUS_ALLOC_FAILED STATUS_ARCH_MISMATCH STATUS_MAPPING_ERROR STATUS_EXECUTION_FAILED
        STATUS_INTERNAL_ERROR COMPUTE_32I COMPUTE_64F FILL_MODE_LOWER FILL_MODE_UPPER SIDE_LEFT
        SIDE_RIGHT DIAG_UNIT DIAG_NON_UNIT""",
    "CUBLASLT_": """MATMUL_DESC_TRANSA MATMUL_DESC_TRANSB MATMUL_DESC_EPILOGUE EPILOGUE_DEFAULT
        MATMUL_DESC_BIAS_POINTER EPILOGUE_BIAS MATMUL_PREF_MAX_WORKSPACE_BYTES""",
    "cusparse": "Handle_t Status_t Create Destroy SetStream SpMM CreateCoo CreateCsr CreateDnMat",
    "CUSPARSE_": "STATUS_SUCCESS INDEX_32I INDEX_BASE_ZERO OPERATION_NON_TRANSPOSE",
    "curand": """StatePhilox4_32_10_t Generator_t _init _uniform _uniform4 _normal _normal4
        _uniform_double _normal_double CreateGenerator DestroyGenerator GenerateUniform
        GenerateNormal SetPseudoRandomGeneratorSeed SetStream Status_t State_t""",
    "CURAND_": "STATUS_SUCCESS RNG_PSEUDO_DEFAULT",
    "cusolver": "DnHandle_t DnCreate DnDestroy DnSetStream",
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
    b"cudaLimit": b"hipLimit_t",
    b"cudaFuncCache": b"hipFuncCache_t",
    b"cudaUUID_t": b"hipUUID",
    b"cudaThreadSynchronize": b"hipDeviceSynchronize",
    b"cudaErrorCudartUnloading": b"hipErrorDeinitialized",
    b"cudaErrorNoKernelImageForDevice": b"hipErrorNoBinaryForGpu",
    b"cudaErrorLaunchTimeout": b"hipErrorLaunchTimeOut",
    b"cudaDevAttrGlobalMemoryBusWidth": b"hipDeviceAttributeMemoryBusWidth",
    b"cudaDevAttrMaxSharedMemoryPerBlockOptin": b"hipDeviceAttributeMaxSharedMemoryPerBlock",
    b"cuMemAlloc": b"hipMalloc",
    b"cuMemFree": b"hipFree",
    b"CUmemAllocationProp": b"hipMemAllocationProp",
    b"CUmemAllocationHandleType": b"hipMemAllocationHandleType",
    b"CUmemAccessDesc": b"hipMemAccessDesc",
    b"CUmemGenericAllocationHandle": b"hipMemGenericAllocationHandle_t",
    b"CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR": b"hipMemHandleTypePosixFileDescriptor",
    b"CU_MEM_ALLOCATION_TYPE_PINNED": b"hipMemAllocationTypePinned",
    b"CU_MEM_LOCATION_TYPE_DEVICE": b"hipMemLocationTypeDevice",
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
    b"cublas.h": b"hipblas/hipblas.h",
    b"cuda_profiler_api.h": b"hip/hip_runtime_api.h",
    b"cooperative_groups.h": b"hip/hip_cooperative_groups.h",
    b"nvToolsExt.h": b"roctracer/roctx.h",
    b"nccl.h": b"rccl/rccl.h",
} | {
    b"cub/%s.cuh" % name: b"hipcub/hipcub.hpp"
    for name in b"""cub util_type util_allocator block/block_load block/block_store block/block_scan
        block/block_reduce device/device_radix_sort device/device_reduce device/device_scan
        device/device_select device/device_run_length_encode""".split()
}

# Hipify renames these, but HIP's take other arguments or do less, so a fork may guard them still.
UNEVEN = re.compile(
    rb"(?i:cublaslt|nvrtc|nvtx)|cu[A-Z]|__nv_|cuda(?:Func|LaunchCoop|_bf16)|cub/|cooperative_groups"
)

# What HIP or RCCL has under the same name.
UNCHANGED = re.compile(
    rb"__(?:syncthreads|threadfence|launch_bounds__|ldg|half|expf|logf|fdividef|popc|ffs|clz)\w*"
    rb"|__\w+2float\w*|__float\w*2\w+|__f\w+_rn|__\w+_as_\w+|make_(?!cu)\w+"
    rb"|nccl(?:Comm_t|Result_t|DataType_t|RedOp_t|UniqueId|GetUniqueId|GetErrorString|Success"
    rb"|Comm(?:InitRank|InitAll|Destroy|Abort|Count|UserRank)|Group(?:Start|End)|Send|Recv"
    rb"|All(?:Reduce|Gather)|Reduce(?:Scatter)?|Broadcast|Sum|Prod|Max|Min|Avg"
    rb"|Char|Half|Double|(?:Int|Uint|Float|Bfloat)\d*)"
)


def regular_names() -> Iterator[bytes]:
    for start, endings in _REGULAR.items():
        yield from (f"{start}{ending.strip('-')}".encode() for ending in endings.split())
