//! The textbook matrix product: 16 by 16 tiles in workgroup memory, between barriers.

use super::prelude::*;

pub fn prepare(device: &Device, size: Size) -> Result<Job> {
    let n = size.pick(48, 256);
    let mut rng = Rng::with_seed(5);
    let [a, b] = [(); 2].map(|()| Vec::from_iter((0..n * n).map(|_| rng.f32() - 0.5)));
    let product = device.buffer(4 * n * n)?;
    let inputs = [device.buffer_from(&a)?, device.buffer_from(&b)?];
    let set = device.descriptor_set(&[inputs[0].storage(), inputs[1].storage(), product.storage()])?;
    let pipeline = device.compute(shader!("matrix.comp")).sets(&[&set]).build()?;
    let record = move |cmd: &mut Recorder| {
        cmd.bind(&pipeline).bind_set(0, &set).push_constants(0, &(n as u32)).dispatch(n as u32 / 16, n as u32 / 16, 1);
    };
    let model = move || (0..n * n).map(|i| (0..n).map(|k| a[i / n * n + k] * b[k * n + i % n]).sum()).collect();
    Ok(Job::data(device, &product, record, model, nearly_equal))
}
