//! The order of work between the host and the queue.

use super::{device, device_with};
use ash::{khr::external_semaphore_fd, vk};
use tachylite_kit::Device;

const BRIEFLY: u64 = 2_000_000;

#[test]
fn a_submission_waits_for_a_later_signal_and_for_an_event() {
    let device = device();
    let (raw, buffer) = (device.raw(), device.buffer_from(&[0u32]).unwrap());
    unsafe {
        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let timeline = raw.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut kind), None).unwrap();
        let event = raw.create_event(&Default::default(), None).unwrap();
        let fence = raw.create_fence(&Default::default(), None).unwrap();
        let commands = device.record(|cmd| {
            raw.cmd_wait_events2(cmd.raw(), &[event], &[Default::default()]);
            cmd.fill_buffer(&buffer, 7);
        });
        let commands = commands.unwrap();
        let list = [vk::CommandBufferSubmitInfo::default().command_buffer(commands.raw())];
        let [wait, signal] = [5, 9].map(|value| [vk::SemaphoreSubmitInfo::default().semaphore(timeline).value(value)]);
        let submit = vk::SubmitInfo2::default()
            .wait_semaphore_infos(&wait)
            .command_buffer_infos(&list)
            .signal_semaphore_infos(&signal);
        raw.queue_submit2(*device.queue(), &[submit], fence).unwrap();
        for value in [4, 5] {
            raw.signal_semaphore(&vk::SemaphoreSignalInfo::default().semaphore(timeline).value(value)).unwrap();
            assert_eq!(raw.wait_for_fences(&[fence], true, BRIEFLY), Err(vk::Result::TIMEOUT));
            assert_eq!((raw.get_fence_status(fence), buffer.read::<u32>()), (Ok(false), vec![0]));
        }
        raw.set_event(event).unwrap();
        raw.wait_for_fences(&[fence], true, u64::MAX).unwrap();
        assert_eq!((raw.get_semaphore_counter_value(timeline), buffer.read::<u32>()), (Ok(9), vec![7]));
        raw.destroy_fence(fence, None);
        raw.destroy_event(event, None);
        raw.destroy_semaphore(timeline, None);
    }
}

#[test]
fn an_empty_submission_signals_its_fence() {
    let device = device();
    let raw = device.raw();
    unsafe {
        let fences = [(); 2].map(|()| raw.create_fence(&Default::default(), None).unwrap());
        raw.queue_submit(*device.queue(), &[], fences[1]).unwrap();
        assert_eq!(raw.wait_for_fences(&fences, false, u64::MAX), Ok(()));
        assert_eq!(raw.wait_for_fences(&fences, true, 0), Err(vk::Result::TIMEOUT));
        raw.reset_fences(&fences).unwrap();
        assert_eq!(raw.get_fence_status(fences[1]), Ok(false));
        fences.into_iter().for_each(|fence| raw.destroy_fence(fence, None));
    }
}

#[test]
fn timestamps_rise_and_are_copied() {
    let device = device();
    let (raw, copy) = (device.raw(), device.buffer_from(&[1u64; 6]).unwrap());
    let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WITH_AVAILABILITY;
    unsafe {
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(3);
        let pool = raw.create_query_pool(&info, None).unwrap();
        let run = device.run(|cmd| {
            raw.cmd_reset_query_pool(cmd.raw(), pool, 0, 3);
            (0..2).for_each(|query| raw.cmd_write_timestamp2(cmd.raw(), Default::default(), pool, query));
            raw.cmd_copy_query_pool_results(cmd.raw(), pool, 0, 3, copy.raw(), copy.offset(), 16, flags);
        });
        run.unwrap();
        let mut results = [[1u64; 2]; 3];
        assert_eq!(raw.get_query_pool_results(pool, 0, &mut results, flags), Err(vk::Result::NOT_READY));
        assert!(0 < results[0][0] && results[0][0] <= results[1][0]);
        assert_eq!((results[0][1], results[1][1], results[2]), (1, 1, [1, 0]));
        assert_eq!(copy.read::<[u64; 2]>(), results);
        raw.destroy_query_pool(pool, None);
    }
}

#[test]
fn a_shared_binary_semaphore_orders_two_devices_and_each_wait_resets_it() {
    let [giver, taker] = [(); 2].map(|()| device_with(&[external_semaphore_fd::NAME]));
    let api = |device: &Device| external_semaphore_fd::Device::new(device.instance(), device.raw());
    let kind = vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD;
    unsafe {
        let mut export = vk::ExportSemaphoreCreateInfo::default().handle_types(kind);
        let given =
            giver.raw().create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut export), None).unwrap();
        let taken = taker.raw().create_semaphore(&Default::default(), None).unwrap();
        let import = vk::ImportSemaphoreFdInfoKHR::default().semaphore(taken).handle_type(kind);
        assert_eq!(api(&taker).import_semaphore_fd(&import.fd(-1)), Err(vk::Result::ERROR_INVALID_EXTERNAL_HANDLE));
        let fd = api(&giver).get_semaphore_fd(&vk::SemaphoreGetFdInfoKHR::default().semaphore(given).handle_type(kind));
        api(&taker).import_semaphore_fd(&import.fd(fd.unwrap())).unwrap();

        // An event holds each signal back.
        let event = giver.raw().create_event(&Default::default(), None).unwrap();
        let hold =
            giver.record(|cmd| giver.raw().cmd_wait_events2(cmd.raw(), &[event], &[Default::default()])).unwrap();
        let hold = [vk::CommandBufferSubmitInfo::default().command_buffer(hold.raw())];
        let fence = taker.raw().create_fence(&Default::default(), None).unwrap();
        let [signal, wait] = [given, taken].map(|semaphore| [vk::SemaphoreSubmitInfo::default().semaphore(semaphore)]);
        for _ in 0..2 {
            let first = vk::SubmitInfo2::default().command_buffer_infos(&hold).signal_semaphore_infos(&signal);
            giver.raw().queue_submit2(*giver.queue(), &[first], vk::Fence::null()).unwrap();
            let second = vk::SubmitInfo2::default().wait_semaphore_infos(&wait);
            taker.raw().queue_submit2(*taker.queue(), &[second], fence).unwrap();
            assert_eq!(taker.raw().wait_for_fences(&[fence], true, BRIEFLY), Err(vk::Result::TIMEOUT));
            giver.raw().set_event(event).unwrap();
            taker.raw().wait_for_fences(&[fence], true, u64::MAX).unwrap();
            giver.raw().device_wait_idle().unwrap();
            giver.raw().reset_event(event).unwrap();
            taker.raw().reset_fences(&[fence]).unwrap();
        }
        giver.raw().destroy_event(event, None);
        giver.raw().destroy_semaphore(given, None);
        taker.raw().destroy_fence(fence, None);
        taker.raw().destroy_semaphore(taken, None);
    }
}
