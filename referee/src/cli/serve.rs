//! `referee serve`.

use clap::Args;
use referee_engine::error::Result;
use referee_engine::ladder::DEFAULT_ADDRESS;
use referee_engine::system::{catch_interrupts, set_exit_message};
use referee_web::server::Server;

use super::ladder::Explained;
use super::machines::MachineFlags;
use super::options::ResultsFile;
use crate::print::{console, logger};

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    results: ResultsFile,
    /// The address and port to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDRESS", default_value = DEFAULT_ADDRESS)]
    listen: String,
    #[command(flatten)]
    machines: MachineFlags,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        let path = self.results.path()?;
        let server = Server::open(&path, &self.listen, self.machines.pool()?).explained(&path)?;
        set_exit_message("Stopped. Every finished match and accepted upload is kept.\n".into());
        catch_interrupts()?;
        console::print(|out| writeln!(out, "http://{}/", server.address))?;
        if !server.takes_uploads() {
            console::note("It takes no uploads, which need a ladder with sandbox = true.");
        } else if !server.address.ip().is_loopback() {
            console::warn("tokens cross the network unencrypted unless a TLS proxy stands in front");
        }
        logger::use_server_format();
        server.run()?;
        log::info!("stopped");
        Ok(())
    }
}
