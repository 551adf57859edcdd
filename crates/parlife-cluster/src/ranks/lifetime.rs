//! The beginning and the end of a cluster's job, and what happens when a rank fails.

use std::any::Any;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use parlife_model::{Error, ErrorKind};

use super::cluster::{Cluster, Failure, Tag, poll};
use super::collective::Consensus;
use super::communicator::Communicator;

impl Cluster {
    /// Runs this rank's part of a job, and returns when every rank has finished or stopped.
    ///
    /// A job reports an error as it would on one process, by returning it. The other ranks are then
    /// told, as they are of a panic. Each unwinds from the next place where it would have waited,
    /// so that its destructors run, and gets [`ErrorKind::Rank`] from this function. So if any rank
    /// fails they all return an error, and the caller need print only rank 0's.
    ///
    /// A job must not swallow an error from a collective method, since the others may still be in
    /// it. The one exception is an error from its own sink in `Simulation::for_each_span`.
    pub fn run<T, E>(
        communicator: Box<dyn Communicator>,
        job: impl FnOnce(&Self) -> Result<T, E>,
    ) -> Result<T, E>
    where
        E: Display + From<Error>,
    {
        let cluster = Self::new(communicator);
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| job(&cluster)));
        let (result, failure) = match outcome {
            Ok(Ok(value)) => (Some(Ok(value)), None),
            Ok(Err(error)) => {
                let failure = cluster.announce(format!("{error:#}"));
                (Some(Err(error)), Some(failure))
            }
            Err(payload) => match payload.downcast::<Failure>() {
                Ok(failure) => (None, Some(*failure)),
                Err(payload) => (None, Some(cluster.announce(describe_panic(&*payload)))),
            },
        };
        match (result, cluster.close(failure)) {
            (Some(Err(error)), _) => Err(error),
            (_, Some(Failure { rank, cause })) => {
                Err(Error::new(ErrorKind::Rank, cause).on_rank(rank).into())
            }
            (result, None) => result.expect("a job that unwound has a failure"),
        }
    }

    fn announce(&self, cause: String) -> Failure {
        let failure = Failure {
            rank: self.rank,
            cause,
        };
        for rank in self.others() {
            self.send(rank, Tag::Failure, &failure);
        }
        failure
    }

    /// Reads every message still on its way, as MPI requires before it shuts down, then drops the
    /// communicator. Returns the failure to report, which is the same on every rank.
    fn close(&self, mut failure: Option<Failure>) -> Option<Failure> {
        let mut consensus = Consensus::new(self, Tag::Shutdown);
        poll(|| {
            for tag in Tag::WORK {
                self.discard(tag);
            }
            let news = std::iter::from_fn(|| self.try_receive(None, Tag::Failure));
            failure = news.chain(failure.take()).min();
            consensus.is_reached().then_some(())
        });
        self.drop_communicator();
        failure
    }
}

fn describe_panic(payload: &(dyn Any + Send)) -> String {
    let text = payload
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(payload.downcast_ref().copied());
    format!("panicked: {}", text.unwrap_or("no message"))
}
