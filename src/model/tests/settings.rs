//! Profiles, keys and trust. Nothing here opens a connection.

use super::*;

fn at(provider: &str, url: &str) -> Arc<Profile> {
    profile(&format!("provider = '{provider}'\nname = 'small'\nbase_url = '{url}'"))
}

pub fn trusting(urls: &[&str]) -> Trust {
    let folder = TempDir::new().unwrap();
    let mut trust = Trust::load_from(folder.path()).unwrap();
    urls.iter().for_each(|url| assert!(trust.add(url).unwrap()));
    trust
}

#[test]
fn the_key_is_frozen() {
    let plain = profile("provider = 'openai'\nname = 'small'");
    let tuned = profile("provider = 'openai'\nname = 'small'\nrevision = '2'\ntemperature = 0.5\nreasoning = 'low'");
    assert_eq!(
        question(&plain, 0, "Count.").key().to_string(),
        "96e10e5827b5019efe7562730c43cfd39aa1a5d27f05c30f872cd1be16fe6dea"
    );
    assert_eq!(
        Question::new(request(0, "Count."), &tuned, 3).key().to_string(),
        "3367672acc21612adc87a84ef9801565c3aff49163bc913a74a74ba934aa290b"
    );
}

#[test]
fn the_key_covers_what_decides_a_reply_and_nothing_else() {
    let key = |settings: &str, bump, edit: fn(&mut Request)| {
        let mut request = request(0, "Count.");
        edit(&mut request);
        Question::new(request, &profile(settings), bump).key()
    };
    let base = "provider = 'openai'\nname = 'small'\n";
    let keys = [
        key(base, 0, |_| ()),
        key(base, 1, |_| ()),
        key("provider = 'openai'\nname = 'large'", 0, |_| ()),
        key(&format!("{base}revision = 'low'"), 0, |_| ()),
        key(&format!("{base}reasoning = 'low'"), 0, |_| ()),
        key(&format!("{base}temperature = 0"), 0, |_| ()),
        key(base, 0, |request| request.messages[3].text = "Count!".into()),
        key(base, 0, |request| request.messages[0].role = Role::User),
        key(base, 0, |request| request.messages.swap(1, 2)),
        key(base, 0, |request| Arc::make_mut(&mut request.schema).json = "{}".into()),
    ];
    assert_eq!(HashSet::from(keys).len(), keys.len());

    let elsewhere = "provider = 'ollama'\nname = 'small'\nbase_url = 'http://localhost:1'\nconcurrency = 2\n\
                     max_output_tokens = 9\ncontext_tokens = 999\nrepairs = 0\ntimeout = 9";
    assert_eq!(key(elsewhere, 0, |request| request.messages[2].boundary = false), keys[0]);
    assert_eq!(profile(elsewhere).identity(), profile(base).identity());
}

#[test]
fn a_bad_value_is_named_by_its_key() {
    for provider in ["openai", "anthropic", "openrouter", "gemini", "ollama", "openai-compatible"] {
        assert_eq!(profile(&format!("provider = '{provider}'\nname = 'small'")).check(), Ok(()));
    }
    for setting in [
        "base_url = 'localhost:8080'",
        "base_url = 'https://me:secret@models.example'",
        "base_url = 'https://models.example?key=secret'",
        "concurrency = 0",
        "temperature = nan",
        "temperature = 0",
        "reasoning = ''",
        "max_output_tokens = 0",
        "context_tokens = 8",
        "repairs = 99",
        "timeout = -1",
        "lanes_per_call = 0",
        "service_tier = ''",
        "price = { input = -1, output = 1 }",
    ] {
        let (key, message) =
            profile(&format!("provider = 'openai'\nname = 'gpt-6-luna'\n{setting}")).check().unwrap_err();
        assert!(setting.starts_with(key) && !message.contains("secret"), "{setting}: {message}");
    }
    for (provider, name, setting) in [
        ("anthropic", "small", "temperature = 0"),
        ("anthropic", "small", "service_tier = 'flex'"),
        ("anthropic", "claude-opus-5-5", "reasoning = 'none'"),
        ("openai", "gpt-6.2-sol", "reasoning = 'none'"),
    ] {
        let refused = profile(&format!("provider = '{provider}'\nname = '{name}'\n{setting}")).check().unwrap_err();
        assert!(setting.starts_with(refused.0));
    }
}

#[test]
fn only_loopback_a_provider_s_own_host_and_trusted_urls_are_permitted() {
    let environment = Environment::new([], Some(trusting(&["https://Models.example:443/team/"])));
    for url in [
        "http://localhost:8080/v1",
        "http://127.0.0.2/v1",
        "http://[::1]:8080",
        "https://api.openai.com/v1",
        "https://models.example/team",
        "https://models.example/team/v1",
    ] {
        assert_eq!(environment.permits(&at("openai", url)), Ok(()));
    }
    for url in [
        "http://localhost.example/v1",
        "http://api.openai.com/v1",
        "https://api.openai.com.example/v1",
        "https://api.anthropic.com/v1",
        "http://models.example/team",
        "https://models.example/teammate",
        "https://models.example/team/../other",
    ] {
        assert!(environment.permits(&at("openai", url)).unwrap_err().hint.contains("notarius trust"), "{url}");
    }
}

#[test]
fn a_provider_s_key_goes_to_its_own_host_alone() {
    let trust = Some(trusting(&["https://models.example", "https://api.openai.com"]));
    let own = ("OPENAI_API_KEY", "own\n".to_owned());
    let both = Environment::new([own.clone(), ("NOTARIUS_API_KEY", "other".into())], trust.clone());
    let key = |environment: &Environment, provider, url| environment.endpoint(&at(provider, url)).map(|to| to.key);

    assert_eq!(key(&both, "openai", "https://api.openai.com/v1"), Ok(Some("own".into())));
    assert_eq!(key(&both, "openai-compatible", "https://api.openai.com/v1"), Ok(Some("other".into())));
    for url in ["https://models.example/v1", "http://localhost:8080/v1"] {
        assert_eq!(key(&both, "openai", url), Ok(Some("other".into())));
        assert_eq!(key(&Environment::new([own.clone()], trust.clone()), "openai", url), Ok(None));
    }
    assert_eq!(
        key(&both, "anthropic", "https://api.anthropic.com").unwrap_err().message,
        "ANTHROPIC_API_KEY is not set"
    );
}

#[test]
fn addresses_are_taken_as_people_write_them() {
    let url = |profile: &Profile, host: &str| {
        Environment::new([("OLLAMA_HOST", host.into())], None).endpoint(profile).unwrap().url.to_string()
    };
    for base in ["", "/", "/v1", "/v1/", "/v1/chat/completions"] {
        let profile = at("openai-compatible", &format!("http://localhost:1{base}"));
        assert_eq!(url(&profile, ""), "http://localhost:1/v1/chat/completions");
    }
    assert_eq!(url(&at("ollama", "http://localhost:1/v1"), "other"), "http://localhost:1/api/chat");
    for (host, base) in [
        ("", "http://localhost:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("[::1]", "http://[::1]:11434"),
        ("attic.example:9", "http://attic.example:9"),
        ("https://attic.example", "https://attic.example"),
    ] {
        assert_eq!(url(&profile("provider = 'ollama'\nname = 'small'"), host), format!("{base}/api/chat"));
    }
}

#[test]
fn trust_is_kept_until_it_is_removed() {
    let folder = TempDir::new().unwrap();
    let load = || Trust::load_from(&folder.path().join("settings"));
    for (url, is_new) in [("https://models.example/v1/", true), ("s3://shelf/x", true), ("s3://shelf/x/", false)] {
        assert_eq!(load().unwrap().add(url).unwrap(), is_new);
    }
    assert!(load().unwrap().add("models.example").is_err());
    assert!(load().unwrap().remove("https://models.example/v1").unwrap());
    assert_eq!(load().unwrap().list().collect::<Vec<_>>(), ["s3://shelf/x"]);

    let file = folder.path().join("settings/trust.toml");
    std::fs::write(&file, "\u{feff}urls = [\r\n\"s3://shelf/\",\r\n]\r\n").unwrap();
    assert!(load().unwrap().covers("s3://shelf/y"));
    std::fs::write(&file, "urls = [").unwrap();
    assert!(load().unwrap_err().to_string().contains("trust.toml"));
}
