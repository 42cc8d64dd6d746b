//! Clouds, code hosts and deployment tools. Their verbs are many, so a row lists the ones that only read.

use guard_shell::Text;

use super::remote::copy;
use super::row::{Operands, Program, Use, case, harmless, program};
use crate::policy::analysis::{Analysis, mark};
use crate::policy::rules::{
    DATABASE, DELETE, DISCARD, PUBLISH, REMOTE_CHANGE, REMOTE_SHELL, SECRET_PRINT, SETTINGS, UPLOAD,
};

pub(super) static CLOUD: &[Program] = &[
    program("gh glab")
        .flags("-b:f:F:H:n:q:R:X: --notes: --message: --description: --comment: --repo: --method: --field: --raw-field: --input: --jq: --title: --body: --json: --header:")
        .dry_run("dry-run")
        .judge(code_host)
        .cases(&[
            case("auth token", &SECRET_PRINT),
            case("auth status", &SECRET_PRINT).with("t show-token"),
            case("pr checkout", &DISCARD).with("f force"),
            harmless("api|search|status|browse|help|version|completion"),
            harmless("* view|list|ls|status|diff|checks|checkout|clone|download|watch|get|verify|trace"),
            case("gist|snippet create|edit", &UPLOAD),
            case("release upload|create", &UPLOAD),
            case("auth|config|alias|extension", &SETTINGS),
            case("* *", &REMOTE_CHANGE),
        ])
        .matches(&["gh pr create --fill", "gh api -X DELETE repos/a/b", "gh api repos/a/b/issues -f title=x", "gh gist create .env", "gh release create v1 --notes --help", "gh api graphql -f query='mutation{a}'"])
        .not_matches(&["gh -R a/b pr checks 1", "gh api repos/a/b", "gh api graphql -f query='{viewer{login}}'", "gh auth status"]),
    program("aws")
        .operands(Operands::Ignored)
        .flags("--profile: --region: --output: --query: --endpoint-url: --exclude: --include: --acl: --cache-control: --body:")
        .dry_run("dry-run dryrun generate-cli-skeleton")
        .reads("body")
        .judge(|analysis, given| given.after("s3 cp|sync|mv").iter().for_each(|paths| copy(analysis, paths, given.has("delete"))))
        .cases(&[
            case("* get-secret-value|get-login*|get-*-token|get-token|export-credentials|assume-role*|get-*-credentials", &SECRET_PRINT),
            case("configure get *secret*|*token*", &SECRET_PRINT),
            case("ssm get-parameter*", &SECRET_PRINT).with("with-decryption"),
            harmless("** help"),
            harmless("s3 ls|cp|sync"),
            harmless("* describe*|list*|get*|head-*|wait|tail|scan|query|filter-*|search*|validate-*|lookup-*|batch-get-*|simulate-*"),
            case("* put-object", &UPLOAD),
            case("*", &REMOTE_CHANGE),
        ])
        .matches(&["aws s3 rm s3://a --recursive", "aws s3 sync . s3://a", "aws --profile p ec2 terminate-instances", "aws ecr get-login-password"])
        .not_matches(&["aws sts get-caller-identity", "aws s3 cp s3://a/b .", "aws s3 rm --dryrun s3://a/b"]),
    program("gsutil s3cmd azcopy")
        .operands(Operands::Ignored)
        .judge(|analysis, given| given.after("cp|copy|rsync|sync|get|put").iter().for_each(|paths| copy(analysis, paths, given.has("d"))))
        .cases(&[harmless("ls|list|cat|du|stat|info|version|help|cp|copy|rsync|sync|get|put"), case("*", &REMOTE_CHANGE)])
        .matches(&["gsutil -m rm -r gs://a", "gsutil cp README.md gs://a"])
        .not_matches(&["gsutil ls gs://a"]),
    program("gcloud az doctl oci hcloud linode-cli scw eksctl ibmcloud aliyun bq stripe")
        .flags("-g:n:o: --project: --region: --zone: --format: --name: --resource-group: --query: --output:")
        .dry_run("dry-run what-if")
        .judge(|analysis, given| given.after("storage cp|rsync").iter().for_each(|paths| copy(analysis, paths, false)))
        .cases(&[
            case("** print-*-token|get-access-token|access|list-keys|show-connection-string", &SECRET_PRINT),
            case("** secret|keys|credential show|list", &SECRET_PRINT),
            case("** ssh|scp", &REMOTE_SHELL),
            case("** delete|create|update|set|rm|deploy|get-credentials", &REMOTE_CHANGE),
            harmless("** list*|ls|describe|show*|get|get-*|read|tail|logs|cat|info|version|help|what-if|validate"),
            harmless("storage cp|rsync"),
            case("*", &REMOTE_CHANGE),
        ])
        .matches(&["gcloud compute instances delete list", "az group delete -n a", "gcloud auth print-access-token", "az keyvault secret show -n a"])
        .not_matches(&["gcloud compute instances list", "az account show"]),
    program("terraform tofu terragrunt pulumi cdk cdktf sam serverless sls sst packer")
        .flags("=chdir: =var: =var-file: =target: =auto-approve =raw =json")
        .cases(&[
            case("apply|destroy|down|import|taint|untaint|force-unlock|up|update|refresh|deploy|remove|delete|bootstrap|sync|rollback", &REMOTE_CHANGE),
            case("run-all|run apply|destroy", &REMOTE_CHANGE),
            case("state|workspace|stack rm|mv|push|delete|replace-provider|import", &REMOTE_CHANGE),
            case("state pull", &SECRET_PRINT),
            case("", &SECRET_PRINT).with("show-secrets"),
        ])
        .matches(&["terraform -chdir=infra apply -auto-approve", "pulumi destroy -y", "npx cdk deploy"])
        .not_matches(&["terraform plan -destroy", "terraform state list", "terraform apply -help"]),
    program("vercel vc")
        .cases(&[harmless("dev|build|ls|list|logs|inspect|whoami|help|pull"), harmless("* ls|list|pull|inspect"), case("", &PUBLISH)])
        .matches(&["vercel --prod", "npx vercel"])
        .not_matches(&["vercel dev"]),
    program("netlify wrangler firebase fly flyctl heroku railway supabase eas amplify kamal fastlane vault consul nomad doppler")
        .flags("-a: --app: --project:")
        .dry_run("dry-run local")
        .cases(&[
            case("auth:token|config|config:get|variables", &SECRET_PRINT),
            case("auth|kv|print token|get", &SECRET_PRINT),
            case("read", &SECRET_PRINT),
            case("db reset|push", &DATABASE),
            case("* destroy|delete|create|restart|move", &REMOTE_CHANGE),
            harmless("dev|build|init|serve|start|stop|status|logs|tail|whoami|version|help|info|types|gen|list|ps|apps|releases"),
            harmless("emulators:*|*:list|*:info|*:log"),
            harmless("* list|ls|status|show|info|dev|diff|new|serve|lint|validate"),
            case("deploy|publish|up", &PUBLISH),
            case("*", &REMOTE_CHANGE),
        ])
        .matches(&["fly deploy", "heroku apps:destroy a", "supabase db reset", "vault kv get secret/db", "fly apps destroy a"])
        .not_matches(&["wrangler dev", "fly status", "wrangler deploy --dry-run"]),
    program("dvc hf huggingface-cli wandb kaggle ollama oras crane skopeo mc b2 s5cmd sentry-cli codecov")
        .dry_run("dry-run")
        .cases(&[
            case("** push|upload*|submit|sync|mirror|pipe", &UPLOAD),
            case("** delete*|destroy|gc|rb|rm", &REMOTE_CHANGE),
            case("login", &SETTINGS),
        ])
        .matches(&["dvc push", "hf upload me/model .", "mc rm -r s3/bucket"])
        .not_matches(&["dvc pull", "hf download gpt2"]),
    program("restic borg kopia duplicity tmutil timeshift snapper")
        .dry_run("n dry-run")
        .cases(&[case("** forget|prune|delete*|remove-*|thinlocalsnapshots|disable|compact", &DELETE), case("** backup", &UPLOAD)])
        .matches(&["restic -r sftp:host:/repo forget --prune", "tmutil deletelocalsnapshots /"])
        .not_matches(&["restic snapshots"]),
    program("svn hg jj")
        .cases(&[case("push", &crate::policy::rules::PUSH), case("git push", &crate::policy::rules::PUSH), case("revert|purge|strip", &DISCARD)])
        .matches(&["hg push", "svn revert -R ."])
        .not_matches(&["svn status"]),
];

/// `gh api` sends a POST as soon as it has a field, unless that is a GraphQL query.
fn code_host(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    if !given.is("api") {
        return;
    }
    let mut fields = given.values("f F field raw-field");
    let changes = match given.value("X method") {
        Some(method) if !given.is("api graphql") => !method.value.eq_ignore_ascii_case("get"),
        _ if given.is("api graphql") => {
            given.has("input")
                || fields.any(|field| field.value.contains("mutation") || field.value.contains(['@', Text::HOLE]))
        }
        _ => given.has("f F field raw-field input"),
    };
    if changes {
        analysis.send(&REMOTE_CHANGE, given.word(1), given.command.marks());
    }
    analysis.now.marks |= mark::DOWNLOAD;
}
