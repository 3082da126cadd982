//! The workloads are valid Vulkan.

use tachylite_bench::{Size, WORKLOADS};
use tachylite_kit::*;

#[test]
#[ignore = "needs lavapipe and the validation layer"]
fn no_workload_draws_a_validation_message() -> Result<()> {
    let device = Device::open(loader()?, &Options { name: "llvmpipe".into(), validation: true, ..Default::default() })?;
    for workload in WORKLOADS {
        workload.output(&device, Size::Small)?;
        assert_eq!(device.messages().take(), [], "{}", workload.name);
    }
    Ok(())
}
