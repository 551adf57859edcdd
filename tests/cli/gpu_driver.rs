//! Finding NVIDIA's driver, with small libraries in its place.

use std::process::Command;

use crate::folder::{Folder, fail};

/// The functions that must exist, but that a run does not reach before it has a GPU.
const UNREACHED: &str = "cuGetErrorString cuDevicePrimaryCtxRetain cuCtxSetCurrent \
    cuCtxSynchronize cuMemGetInfo_v2 cuMemAlloc_v2 cuMemFree_v2 cuMemsetD8_v2 cuMemcpyHtoD_v2 \
    cuMemcpyDtoH_v2 cuModuleLoadData cuModuleGetFunction cuLaunchKernel \
    cuOccupancyMaxActiveBlocksPerMultiprocessor";

/// One GPU, of compute capability 3.5.
const OLD_GPU: &str = "
    int cuDeviceGetCount(int *count) { *count = 1; return 0; }
    int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return 0; }
    int cuDeviceGetAttribute(int *value, int attribute, int device) {
        *value = attribute == 75 ? 3 : 5;
        return 0;
    }
";

/// Builds a driver whose `cuInit` returns `status`. Rust links with `cc`, so that is installed.
fn install(folder: &Folder, name: &str, status: u32) {
    let mut source = format!("int cuInit(unsigned flags) {{ return {status}; }} {OLD_GPU}");
    for function in UNREACHED.split(' ') {
        source += &format!("int {function}(void) {{ return 1; }}\n");
    }
    folder.write("driver.c", &source);
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", "driver.c", "-o", name]);
    assert!(compiler.current_dir(&folder.0).status().unwrap().success());
}

#[test]
fn a_toolkits_stub_does_not_hide_the_driver() {
    const STUB_LIBRARY: u32 = 34;
    const NO_DEVICE: u32 = 100;
    let folder = Folder::new();
    install(&folder, "libcuda.so", STUB_LIBRARY);
    for (status, cause) in [
        (0, "its compute capability is 3.5"),
        (NO_DEVICE, "finds no GPU"),
        (STUB_LIBRARY, "cannot load the NVIDIA driver"),
    ] {
        install(&folder, "libcuda.so.1", status);
        let mut run = folder.parlife("run coords.txt --device gpu");
        let message = fail(run.env("LD_LIBRARY_PATH", folder.0.path()));
        assert!(message.contains(cause), "{message}");
    }
}
