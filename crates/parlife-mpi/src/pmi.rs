//! The socket of the process management interface, which the MPICH family's launchers and Slurm
//! open for each rank.

use std::os::fd::BorrowedFd;
use std::os::unix::fs::FileTypeExt;
use std::time::Duration;
use std::{fs, thread};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

pub(crate) struct Socket(BorrowedFd<'static>);

impl Socket {
    /// The socket with this descriptor, unless either end has been closed. Python's `subprocess`
    /// closes this one, and the launcher closes its own once the rank has shut MPI down.
    pub(crate) fn find(descriptor: usize) -> Option<Self> {
        let metadata = fs::metadata(format!("/dev/fd/{descriptor}")).ok()?;
        if !metadata.file_type().is_socket() {
            return None;
        }
        // SAFETY: the descriptor is open, and is the launcher's, which nothing here closes.
        let socket = unsafe { BorrowedFd::borrow_raw(descriptor.try_into().ok()?) };
        // The launcher never speaks first, so the only news can be that it has hung up.
        let mut sockets = [PollFd::new(&socket, PollFlags::IN)];
        let has_hung_up = poll(&mut sockets, Some(&Timespec::default())) == Ok(1);
        (!has_hung_up).then_some(Self(socket))
    }

    /// MPICH's launcher lets the other ranks wait for ever on one that exits before it has started
    /// MPI, unless it is told.
    pub(crate) fn abort_job(&self, status: u8) {
        // The launcher drops any output that it has not yet passed on.
        thread::sleep(Duration::from_millis(300));
        // If the launcher has gone, so has the job.
        let _ = rustix::io::write(self.0, format!("cmd=abort exitcode={status}\n").as_bytes());
    }
}
