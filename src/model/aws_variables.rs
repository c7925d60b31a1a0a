//! The environment variables that say how to reach a bucket.

pub const KEY_ID: &str = "AWS_ACCESS_KEY_ID";
pub const SECRET: &str = "AWS_SECRET_ACCESS_KEY";
pub const TOKEN: &str = "AWS_SESSION_TOKEN";
pub const REGIONS: [&str; 2] = ["AWS_REGION", "AWS_DEFAULT_REGION"];
pub const ENDPOINTS: [&str; 3] = ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"];

/// All of them.
pub const VARIABLES: [&[&str]; 3] = [&[KEY_ID, SECRET, TOKEN], &REGIONS, &ENDPOINTS];
