//! What a cluster asks of a transport.

/// Carries bytes between ranks. Messages with the same sender, receiver and tag arrive in order,
/// and none is longer than `i32::MAX` bytes. A transport that breaks down must end the job.
pub trait Communicator: Send {
    /// This rank's number, from 0.
    fn rank(&self) -> usize;

    /// The number of ranks.
    fn ranks(&self) -> usize;

    /// Starts sending a message.
    fn send(&mut self, to: usize, tag: u8, message: Vec<u8>);

    /// How many of the messages that this rank has sent are still to be taken by their receivers.
    fn in_flight(&mut self) -> usize;

    /// Takes a message with this tag, from one rank or from any, if one has arrived.
    fn try_receive(&mut self, from: Option<usize>, tag: u8) -> Option<Vec<u8>>;
}
