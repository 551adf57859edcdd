//! `MPI_COMM_WORLD` as a [`Communicator`].

use std::ffi::c_int;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, ThreadId};

use parlife_cluster::Communicator;

use crate::abi::{Functions, Status, THREAD_SERIALIZED};

/// MPI, started. There is at most one in a process and it calls MPI only through `&mut self`, so
/// calls never overlap.
pub(crate) struct World<H> {
    mpi: Functions<H>,
    rank: usize,
    ranks: usize,
    /// The unfinished sends, each with the buffer that MPI is reading.
    sends: Vec<(H, Vec<u8>)>,
    /// MPI must be shut down by the thread that started it.
    starter: ThreadId,
}

impl<H: Copy + Send + 'static> World<H> {
    pub(crate) fn start(mpi: Functions<H>) -> Result<Box<dyn Communicator>, String> {
        static STARTED: AtomicBool = AtomicBool::new(false);
        if STARTED.swap(true, Ordering::Relaxed) {
            return Err("MPI can be started only once".into());
        }
        let mut provided = 0;
        // SAFETY: this is the first call to MPI, which allows null for `argc` and `argv`.
        let status =
            unsafe { (mpi.init_thread)(null_mut(), null_mut(), THREAD_SERIALIZED, &mut provided) };
        if status != 0 {
            return Err("MPI_Init_thread failed".into());
        }
        let mut rank = 0;
        let mut ranks = 0;
        // SAFETY: MPI is running, and each call writes one `int`.
        unsafe {
            (mpi.comm_rank)(mpi.world, &mut rank);
            (mpi.comm_size)(mpi.world, &mut ranks);
        }
        // It is made before the last check, so that a refusal shuts MPI down.
        let world = Self {
            mpi,
            rank: rank as usize,
            ranks: ranks as usize,
            sends: Vec::new(),
            starter: thread::current().id(),
        };
        if provided < THREAD_SERIALIZED {
            return Err("it was built without MPI_THREAD_SERIALIZED".into());
        }
        Ok(Box::new(world))
    }
}

impl<H: Copy + Send> Communicator for World<H> {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.ranks
    }

    /// A synchronous send finishes only when it has been matched, which is what `in_flight` counts.
    fn send(&mut self, to: usize, tag: u8, message: Vec<u8>) {
        assert!(to < self.ranks, "there is no rank {to}");
        let length = c_int::try_from(message.len()).expect("a message is shorter than 2 GiB");
        let mpi = &self.mpi;
        let (buffer, to, tag) = (message.as_ptr(), to as c_int, tag.into());
        // Any handle will do, since MPI overwrites it.
        let mut request = mpi.world;
        // SAFETY: the buffer holds `length` bytes, and `sends` keeps it until the request is done.
        unsafe { (mpi.issend)(buffer, length, mpi.byte, to, tag, mpi.world, &mut request) };
        self.sends.push((request, message));
    }

    fn in_flight(&mut self) -> usize {
        self.sends.retain_mut(|(request, _)| {
            let mut done = 0;
            // SAFETY: the request is active, since it is forgotten as soon as it is done.
            unsafe { (self.mpi.test)(request, &mut done, &mut Status::default()) };
            done == 0
        });
        self.sends.len()
    }

    fn try_receive(&mut self, from: Option<usize>, tag: u8) -> Option<Vec<u8>> {
        assert!(
            from.is_none_or(|from| from < self.ranks),
            "there is no rank {from:?}"
        );
        let mpi = &self.mpi;
        let source = from.map_or(mpi.any_source, |from| from as c_int);
        let tag = tag.into();
        let mut found = 0;
        // Any handle will do, since MPI overwrites it.
        let mut handle = mpi.world;
        let mut status = Status::default();
        // SAFETY: the source is a rank or the wildcard, and the last three arguments are written to.
        unsafe { (mpi.improbe)(source, tag, mpi.world, &mut found, &mut handle, &mut status) };
        if found == 0 {
            return None;
        }

        let mut length = 0;
        // SAFETY: the probe filled in the status.
        unsafe { (mpi.get_count)(&status, mpi.byte, &mut length) };
        let mut message = vec![0; length as usize];
        let buffer = message.as_mut_ptr();
        // SAFETY: the probe matched this message, which is received once and fits the buffer.
        unsafe { (mpi.mrecv)(buffer, length, mpi.byte, &mut handle, &mut status) };
        Some(message)
    }
}

/// If MPI cannot be shut down properly it is left running, and the launcher ends the job when this
/// process exits.
impl<H> Drop for World<H> {
    fn drop(&mut self) {
        if self.sends.is_empty() && thread::current().id() == self.starter {
            thread::sleep(self.mpi.finalize_delay);
            // SAFETY: no request is active, this is the right thread, and no call can follow.
            unsafe { (self.mpi.finalize)() };
        } else {
            // MPI may still be reading the buffers.
            std::mem::forget(std::mem::take(&mut self.sends));
        }
    }
}
