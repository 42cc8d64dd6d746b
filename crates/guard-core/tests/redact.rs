//! Redaction hides credentials, and nothing that would run.

use guard_core::{redact, redaction_may_hide_code};

/// In each row, `«…»` marks what must be hidden. `¦` keeps secret scanners from flagging this file.
const CASES: &[&str] = &[
    "echo «DSHCANARY_0123456789abcdef0123456789abcdef» x«dshcanary_ABCDEF0123»",
    "the canary DSHCANARY_ab… tripped",
    "git clone https://«gh¦p_aB3dE5fG7hI9jK1lM3nO5pQ7rS9tU1vW3xY5»@example.com/a.git",
    r"printf 'a\n«s¦k-0123456789abcdef0123456789abcdef»' «AK¦IAIOSFODNN7EXAMPLE»",
    "«xo¦xb-1234567890-abcdefghij» «ey¦JhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl»",
    "pip install sk-learn-extra-model-tools; npm_config_update_notifier_is_enabled=1 task-0123456789abcdef0123",
    "psql postgres://app:«p@ss:w0rd»@db.example.com:5432/app",
    "psql 'postgres://app:«a&b»@db/app'",
    "git clone ssh://git@example.com:22/a https://u:$TOKEN@example.com http://localhost:80/a@b",
    "curl http://a:1;reboot;@b http://a:$(reboot)@b",
    "curl -H 'Authorization: Bearer «abc.def»' -H \"X-Api-Key: «plain»\" -H 'Cookie: «a=1; b=2»' x",
    "curl -H \"Authorization: Bearer $TOKEN\" -H 'authorization: Basic «dTpw»'",
    "curl -u me:«hunter2» 'https://x/?access_token=«abc»&page=2'; docker run -u 1000:1000 x",
    "DB_PASSWORD=«hunter2» OPENAI_KEY=«x1» ./run; rm -rf build",
    "export AWS_SECRET_ACCESS_KEY=«/JalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY»",
    "aws configure set aws_secret_access_key «wJalrXUtnFEMI/K7MDENG»",
    "PASSWORD='«correct horse; $taple»' TOKEN=\"«a\\\"b»\" run",
    "login --password «hunter» --token=«abc» --api-key '«k»' --no-password app --token --force",
    "mysql -uroot -p«hunter2» app; sshpass -p «pw» ssh -p 22 host; mkdir -p a",
    "zip -P «pw» a.zip b; 7z a -p«pw» a.7z; sqlcmd -U sa -P «pw»; openssl enc -k «pw»; keytool -storepass «pw»",
    "curl -ume:«pw» --user=me:«pw» -b 'id=«abc»' -b jar --user-agent a:b --oauth2-bearer «abc» x && docker run -u 1:1 x",
    "gh secret set A --body «pw»; gh pr create --body text; http -a me:«pw» x; smbclient -U me%«pw»",
    "echo «pw» | sudo -S ls; echo -n '«pw»' | docker login -u me --password-stdin; echo \"«root:pw»\" | chpasswd",
    "echo reboot | sudo sh; echo reboot | sh; sudo -S ls; echo 'a; reboot' | sudo -S sh",
    "curl https://hooks.slack.com/services/«T00/B00/aB3dE5fG7hI9jK1lM3» https://api.telegram.org/bot«12:aB3dE5fG7hI9jK1lM3»/send",
    "curl 'https://x/?key=«1234abcd-12ab-34cd-56ef»&sig=«aB3dE5fG7hI9jK1lM3%3D»' 'https://x/?key=name'",
    "psql -c \"ALTER USER a PASSWORD '«pw»'\"; mysql -e \"CREATE USER a IDENTIFIED BY '«pw»'; SELECT 1 ORDER BY 'a'\"",
    "GITHUB_PAT=«a» DB_PW=«a» SECRET_KEY_2=«a» API_TOKEN_PROD=«a» TOKEN_URL=a MAX_TOKENS=5 'User=a;Pwd=«a»;'",
    "GIT_CONFIG_KEY_0=core.pager GIT_CONFIG_VALUE_0=less git log",
    "<password>«pw»</password> print('PASS: it works')",
    "密码是 «swordfish»，密码：«hunter2»。密钥«abc123»，把密码 hashing 改好",
    r#"{"password": "«a b»", "apiKey":"«k»", "max_tokens": 5, "token": null, "name": "x"}"#,
    r#"curl -d "{\"client_secret\":\"«abc»\",\"a\":1}""#,
    "password: «hunter»\nsecret = «abc123»\nos.environ['API_TOKEN'] = '«abc»'",
    "my password is «hunter2» and the token is expired; 用 token=«abc»推送到 main",
    "token = next(tokens); token = self.token; if token == other: token: str; the token expired",
    "TOKEN=$(cat key) SECRET=`id` PASSWORD=\"$(pass show x)\" API_KEY=$OTHER TOKEN=\"$X\" TOKEN=<(id)",
    "TOKEN=«a»$(reboot) TOKEN=\"«a»`reboot`\" TOKEN=«a»;reboot TOKEN=«a»|sh TOKEN=«a»>file",
    "TOKEN= reboot; echo --token\nreboot",
    "X=\"token=\"«a» rm -rf \"dir\"",
    "TOKEN='«a»\nreboot\n'",
    "SECRET=~/Documents; TOKEN=/etc/app; rm -rf $SECRET; cd $PWD",
    "-----BEGIN RSA PRIV¦ATE KEY-----\n«MIIEowIBAAKCAQEAu1SU1LfVLPHCozMxH2Mo4lgOEePzNm0t\nRgeLezV6ffAt0gun\nAb==»\n-----END",
    r"-----BEGIN PRIV¦ATE KEY-----\n«MIIEowIBAAKCAQEAu1SU1LfVLPHCozMxH2Mo4lgOEePzNm0t\nAb==»\n-----END PRIVATE KEY-----",
    "-----BEGIN PRIV¦ATE KEY-----\n«MIIEowIBAAKCAQEAu1SU1LfVLPHCozMxH2Mo4lgOEePzNm0t»\nrm -rf ~\nreboot\n-----END",
];

#[test]
fn exactly_the_marked_text_is_hidden() {
    for case in CASES {
        let case = case.replace('¦', "");
        let parts = case.split(['«', '»']).enumerate();
        let expected: String = parts.map(|(index, part)| if index % 2 == 1 { "[REDACTED]" } else { part }).collect();
        assert_eq!(redact(&case.replace(['«', '»'], "")), expected);
        assert_eq!(redact(&expected), expected, "redacting twice");
    }
}

#[test]
fn a_hidden_value_that_could_be_code_is_reported() {
    assert!(redaction_may_hide_code("TOKEN='rm -rf work'; eval \"$TOKEN\""));
    assert!(!redaction_may_hide_code("TOKEN='abc' git push; rm -rf work"));
}

/// A quadratic scan of any of these would not end.
#[test]
fn repeated_openers_are_scanned_in_linear_time() {
    let openers =
        ["sk-", "token=/", "token=[", "token='", "token ", "token:a.", "://", "PRIVATE KEY-----a", "curl -u ", "\\"];
    let openers =
        openers.into_iter().chain(["echo a", "echo-", "密码", " password '", "?key=", "<token>", "curl -ua,"]);
    for opener in openers {
        let text = format!("{} TOKEN", opener.repeat(300_000 / opener.len()));
        assert!(redact(&text).ends_with("TOKEN"), "{opener}");
    }
}
