//! Talks to a tag server.

use std::time::Duration;

use clap::Args;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value as Json;
use ureq::Agent;

use super::print;
use crate::failure::{Failure, Outcome};

/// Not an option, because other users of a machine can see a command line.
const TOKEN_VARIABLE: &str = "CRAMPON_TAGS_TOKEN";

#[derive(Args)]
#[command(after_help = "The bearer token, which also chooses the catalog, is read from CRAMPON_TAGS_TOKEN.")]
pub struct ServerArgument {
    /// Where `crampon tags serve` listens
    #[arg(long, value_name = "URL", env = "CRAMPON_TAGS_SERVER", default_value = "http://127.0.0.1:8181")]
    server: String,
}

pub type Parameters = Vec<(&'static str, String)>;

pub struct Client {
    agent: Agent,
    server: String,
    token: String,
    prefix: String,
}

impl ServerArgument {
    pub fn connect(&self) -> Outcome<Client> {
        let missing = |_| Failure::Usage(format!("set {TOKEN_VARIABLE} to a token from `crampon tags token`"));
        let token = std::env::var(TOKEN_VARIABLE).map_err(missing)?.trim().to_owned();
        if !self.server.starts_with("http://") {
            return Err(Failure::Usage(format!("--server must start with http://, unlike {}", self.server)));
        }
        // With no proxy and no redirects, the token goes nowhere else.
        let settings = Agent::config_builder().proxy(None).max_redirects(0).http_status_as_error(false);
        let agent = settings.timeout_global(Some(Duration::from_secs(60))).build().into();
        let mut client =
            Client { agent, server: self.server.trim_end_matches('/').into(), token, prefix: String::new() };
        let config = client.send("GET", "/v1/config", &Vec::new(), None)?;
        client.prefix = format!("/polaris/v1/{}", encode(config["overrides"]["prefix"].as_str().unwrap_or_default()));
        Ok(client)
    }
}

pub fn encode(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

impl Client {
    /// `path` is below the catalog. An empty answer is null.
    pub fn send(&self, method: &str, path: &str, parameters: &Parameters, body: Option<Json>) -> Outcome<Json> {
        let query: Vec<_> = parameters.iter().map(|(name, value)| format!("{name}={}", encode(value))).collect();
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}{}{path}?{}", self.server, self.prefix, query.join("&")).trim_end_matches('?'))
            .header("Authorization", format!("Bearer {}", self.token));
        let exchange = || -> Result<_, ureq::Error> {
            let mut response = match body {
                Some(body) => {
                    self.agent.run(request.header("Content-Type", "application/json").body(body.to_string())?)?
                }
                None => self.agent.run(request.body(())?)?,
            };
            Ok((response.status(), response.body_mut().read_to_string()?))
        };
        let (status, text) = exchange().map_err(|cause| Failure::Failed(format!("{}: {cause}", self.server)))?;
        match serde_json::from_str::<Json>(&text) {
            _ if status.as_u16() == 204 => Ok(Json::Null),
            Ok(answer) if status.is_success() => Ok(answer),
            answer => Err(Failure::Failed(match answer.unwrap_or_default()["error"]["message"].as_str() {
                Some(message) => message.into(),
                None => format!("{}: the answer, with status {status}, is not a tag server's", self.server),
            })),
        }
    }

    /// Prints the entries of every page.
    pub fn list(&self, path: &str, parameters: &Parameters, member: &str) -> Outcome {
        let mut token = Some(String::new());
        while let Some(next) = token {
            let page = self.send("GET", path, &[&parameters[..], &[("pageToken", next)]].concat(), None)?;
            page[member].as_array().into_iter().flatten().try_for_each(print)?;
            token = page["next-page-token"].as_str().filter(|next| !next.is_empty()).map(str::to_owned);
        }
        Ok(())
    }
}
