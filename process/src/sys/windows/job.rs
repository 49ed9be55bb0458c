//! A job object: a set of processes that their children join, and that ends when its one handle is closed.

use std::os::windows::io::{AsRawHandle, OwnedHandle, RawHandle};
use std::time::Duration;
use std::{io, ptr};

use windows_sys::Win32::Foundation::ERROR_MORE_DATA;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JOBOBJECTINFOCLASS, JobObjectBasicAccountingInformation, JobObjectBasicProcessIdList,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject, TerminateJobObject,
};

use super::{check, cpu_time, own};

pub(super) struct Job(OwnedHandle);

/// A `JOBOBJECT_BASIC_PROCESS_ID_LIST` begins with two counts of four bytes each.
const WORDS_BEFORE_IDS: usize = 8 / size_of::<usize>();

impl Job {
    /// No process can leave it, and one that crashes opens no dialog box.
    pub(super) fn new() -> io::Result<Job> {
        // SAFETY: both arguments may be left out.
        let job = Job(unsafe { own(CreateJobObjectW(ptr::null(), ptr::null())) }?);
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        let class = JobObjectExtendedLimitInformation;
        let size = size_of_val(&limits) as u32;
        // SAFETY: the struct is the one of this class, and the call is told its size.
        check(unsafe { SetInformationJobObject(job.0.as_raw_handle(), class, (&raw const limits).cast(), size) })?;
        Ok(job)
    }

    pub(super) fn add(&self, process: RawHandle) -> io::Result<()> {
        // SAFETY: the call touches no memory, and fails on a handle that is no process.
        check(unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), process) })
    }

    /// The processes end a moment after this returns.
    pub(super) fn kill(&self) {
        // SAFETY: the call touches no memory.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }

    pub(super) fn process_ids(&self) -> io::Result<Vec<u32>> {
        let mut list = vec![0usize; 64];
        while let Err(error) = self.query(JobObjectBasicProcessIdList, &mut list[..]) {
            if error.raw_os_error() != Some(ERROR_MORE_DATA as i32) {
                return Err(error);
            }
            list = vec![0; list.len() * 4];
        }
        // No process has the id 0, so the list ends where the zeroes begin.
        Ok(list[WORDS_BEFORE_IDS..].iter().take_while(|&&id| id != 0).map(|&id| id as u32).collect())
    }

    /// The CPU time of every process that has ever been in the job.
    pub(super) fn cpu(&self) -> io::Result<Duration> {
        let mut totals = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        self.query(JobObjectBasicAccountingInformation, &mut totals)?;
        Ok(cpu_time((totals.TotalUserTime + totals.TotalKernelTime) as u64))
    }

    /// `answer` holds only numbers.
    fn query<T: ?Sized>(&self, class: JOBOBJECTINFOCLASS, answer: &mut T) -> io::Result<()> {
        let size = size_of_val(answer) as u32;
        let start = ptr::from_mut(answer).cast();
        // SAFETY: the call writes no more than `size` bytes, and any bytes are valid there.
        check(unsafe { QueryInformationJobObject(self.0.as_raw_handle(), class, start, size, ptr::null_mut()) })
    }
}
