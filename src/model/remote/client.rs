//! The requests made of a remote. They read objects and create them; none overwrites or deletes.

use super::{
    Address,
    address::{Place, endpoint},
    object,
};
use crate::model::{
    Environment, Failure,
    aws_variables::{KEY_ID, REGIONS, SECRET, TOKEN, VARIABLES},
    http::{client_for, root_cause},
    outcome::excerpt,
};
use futures::TryStreamExt;
use object_store::{
    BackoffConfig, ClientOptions, Error, ObjectStore, ObjectStoreExt, PutMode, RetryConfig,
    aws::AmazonS3Builder,
    client::{HttpClient, HttpConnector},
    local::LocalFileSystem,
    path::Path,
};
use reqwest::Url;
use std::time::Duration;
use store::Key;

/// For one request with its retries.
const TIME_LIMIT: Duration = Duration::from_secs(15);
const RETRIES: usize = 3;
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// An object that exists only to be created twice.
const PROBE: &str = "probe";
const NEEDS_CONDITION: &str =
    "use a server that honours `If-None-Match` on a write, which Backblaze B2 and Google's S3 layer do not";

pub struct Client {
    address: Address,
    store: Box<dyn ObjectStore>,
    prefix: Path,
}

impl Client {
    /// Fails unless the folder or bucket exists, since a missing one would otherwise look like an empty one.
    pub async fn connect(address: &Address, environment: &Environment) -> Result<Self, Failure> {
        address.check_trust(environment)?;
        let (store, prefix): (Box<dyn ObjectStore>, _) = match &address.place {
            Place::Folder(folder) => {
                let store = LocalFileSystem::new_with_prefix(folder).map_err(|error| failure(address, &error))?;
                (Box::new(store.with_fsync(true)), Path::default())
            }
            Place::Bucket { name, prefix } => {
                let store = bucket(address, environment)?.with_bucket_name(name).build();
                (Box::new(store.map_err(|error| failure(address, &error))?), prefix.clone())
            }
        };
        let client = Self { address: address.clone(), store, prefix };
        if let Place::Bucket { .. } = address.place {
            client.request(client.store.list_with_delimiter(Some(&client.path(object::FOLDER)))).await?;
        }
        Ok(client)
    }

    /// Stops reading soon after [`object::LARGEST`].
    pub async fn get(&self, key: Key) -> Result<Option<Vec<u8>>, Failure> {
        let read = async {
            let mut stream = match self.store.get(&self.path(&object::name(key))).await {
                Err(Error::NotFound { .. }) => return self.check_folder().map(|()| None),
                found => found?.into_stream(),
            };
            let mut bytes = Vec::new();
            while bytes.len() <= object::LARGEST
                && let Some(chunk) = stream.try_next().await?
            {
                bytes.extend_from_slice(&chunk);
            }
            Ok(Some(bytes))
        };
        self.request(read).await
    }

    /// False if there is an object for the key already.
    pub async fn create(&self, key: Key, bytes: Vec<u8>) -> Result<bool, Failure> {
        self.create_at(&object::name(key), bytes).await
    }

    /// Some S3-compatible servers ignore the condition of a write, and there the last writer would win.
    pub async fn check_writable(&self) -> Result<(), Failure> {
        let name = format!("{}/{PROBE}", object::FOLDER);
        if self.create_at(&name, PROBE.into()).await? && self.create_at(&name, PROBE.into()).await? {
            return Err(self.address.unusable("it lets one writer overwrite another", NEEDS_CONDITION));
        }
        Ok(())
    }

    async fn create_at(&self, name: &str, bytes: Vec<u8>) -> Result<bool, Failure> {
        let write = async {
            self.check_folder()?;
            match self.store.put_opts(&self.path(name), bytes.into(), PutMode::Create.into()).await {
                Err(Error::AlreadyExists { .. }) => Ok(false),
                written => written.map(|_| true),
            }
        };
        self.request(write).await
    }

    /// A share that drops out during a run must not be taken for an empty one, nor be made anew.
    fn check_folder(&self) -> Result<(), Error> {
        match &self.address.place {
            Place::Folder(folder) if !folder.is_dir() => {
                Err(Error::Generic { store: "folder", source: "the folder is gone".into() })
            }
            _ => Ok(()),
        }
    }

    async fn request<T>(&self, request: impl Future<Output = Result<T, Error>>) -> Result<T, Failure> {
        let late = |_| self.address.unusable("it did not answer in time", remedy(&self.address));
        tokio::time::timeout(TIME_LIMIT, request).await.map_err(late)?.map_err(|error| failure(&self.address, &error))
    }

    fn path(&self, name: &str) -> Path {
        self.prefix.parts().chain(Path::from(name).parts()).collect()
    }
}

/// Always with stated credentials: without them the builder would ask an instance-metadata address.
fn bucket(address: &Address, environment: &Environment) -> Result<AmazonS3Builder, Failure> {
    let is_garbled =
        |name: &&&str| environment.variable(name).is_some_and(|text| !text.bytes().all(|byte| byte.is_ascii_graphic()));
    if let Some(name) = VARIABLES.into_iter().flatten().find(is_garbled) {
        return Err(
            address.unusable(format!("{name} holds a stray character"), "copy it again, with nothing around it")
        );
    }
    let required = |name| {
        let remedy = format!("put the bucket's credentials in {KEY_ID} and {SECRET}");
        environment.variable(name).ok_or_else(|| address.unusable(format!("{name} is not set"), &remedy))
    };
    let backoff = BackoffConfig { max_backoff: LONGEST_PAUSE, ..BackoffConfig::default() };
    let mut builder = AmazonS3Builder::new()
        .with_access_key_id(required(KEY_ID)?)
        .with_secret_access_key(required(SECRET)?)
        .with_retry(RetryConfig { backoff, max_retries: RETRIES, retry_timeout: TIME_LIMIT });
    if let Some(token) = environment.variable(TOKEN) {
        builder = builder.with_token(token);
    }
    if let Some(region) = REGIONS.into_iter().find_map(|name| environment.variable(name)) {
        builder = builder.with_region(region);
    }
    let endpoint = endpoint(environment)?;
    if let Some(endpoint) = &endpoint {
        builder = builder.with_endpoint(endpoint.as_str());
    }
    let server = endpoint.unwrap_or_else(|| Url::parse("https://s3.amazonaws.com").expect("the URL is valid"));
    Ok(builder.with_http_connector(Connector(server)))
}

/// Connects as the models' clients do, and so follows no redirect.
#[derive(Debug)]
struct Connector(Url);

impl HttpConnector for Connector {
    fn connect(&self, _: &ClientOptions) -> Result<HttpClient, Error> {
        let client = client_for(&self.0).connect_timeout(TIME_LIMIT / 5).build();
        client.map(HttpClient::new).map_err(|error| Error::Generic { store: "S3", source: error.into() })
    }
}

fn failure(address: &Address, error: &Error) -> Failure {
    let words = root_cause(error);
    if words.contains("501 Not Implemented") {
        return address.unusable("it does not take conditional writes", NEEDS_CONDITION);
    }
    // The rest of a server's complaint can repeat the credentials.
    let code = words.split_once("<Code>").and_then(|(_, rest)| rest.split_once("</Code>"));
    let reason = code.map_or_else(|| excerpt(&words, 200), |(code, _)| format!("it says {}", excerpt(code, 60)));
    address.unusable(reason, remedy(address))
}

fn remedy(address: &Address) -> &'static str {
    match address.place {
        Place::Folder(_) => "mount or create that folder, check that you may write to it, and run again",
        Place::Bucket { .. } => "check the connection, the bucket and the AWS_* variables, and run again",
    }
}
