//! Containers and clusters.

use guard_shell::{Text, listed};

use super::remote::copy;
use super::row::{Operands, Program, Use, case, harmless, program};
use crate::policy::analysis::{Analysis, mark};
use crate::policy::disk::Style;
use crate::policy::rules::{CONTAINERS as BULK, PUBLISH, REMOTE_CHANGE, REMOTE_SHELL, SECRET_PRINT, SETTINGS};

const DOCKER: &str = "-c:e:H:p:u:v?w: --context: --host: --env: --env-file: --file: --name: --user: --workdir: --volume: --mount: \
    --project-name: --profile: --network: --publish: --entrypoint: --platform: --rmi: --pid: --volumes";

pub(super) static CONTAINERS: &[Program] = &[
    program("docker podman nerdctl docker-compose podman-compose")
        .flags(DOCKER)
        .dry_run("dry-run")
        .judge(docker)
        .cases(&[
            harmless("run|exec|create"),
            harmless("compose run|exec"),
            case("push", &PUBLISH),
            case("image|compose|manifest push", &PUBLISH),
            case("** build|bake", &PUBLISH).with("push"),
            case("* prune", &BULK),
            case("volume rm|remove", &BULK),
            case("system reset", &BULK),
            case("** down|rm", &BULK).with("v volumes rmi"),
            case("stack|service|swarm|node|secret deploy|rm|create|update|scale|leave|init", &REMOTE_CHANGE),
            case("login|logout", &SETTINGS),
        ])
        .matches(&[
            "docker system prune -af",
            "docker compose -f dev.yml down --volumes",
            "docker rm -f $(docker ps -aq)",
            "docker run -v /:/host alpine",
            "docker run --privileged alpine",
            "docker run -v $PWD:/w alpine rm -rf /w/notes",
            "docker exec db psql -c 'DROP TABLE users'",
        ])
        .not_matches(&["docker compose --env-file .env up -d", "docker run --rm -v $PWD:/app node npm test", "docker rm -f web", "docker exec web rm -r /app/tmp"]),
    program("kubectl oc k")
        .flags("-c:f:l:n:o:s: --namespace: --context: --kubeconfig: --cluster: --output: --filename: --selector:")
        .dry_run("dry-run")
        .judge(|analysis, given| given.after("cp").iter().for_each(|paths| copy(analysis, paths, false)))
        .cases(&[
            case("get secret|secrets|secret/*|secrets/*", &SECRET_PRINT).with("o output template"),
            case("config view", &SECRET_PRINT).with("raw flatten"),
            case("create token", &SECRET_PRINT),
            harmless("get|describe|logs|top|explain|version|diff|api-*|cluster-info|events|wait|kustomize|completion|help|port-forward|cp"),
            harmless("config view|get-*|current-context"),
            harmless("rollout|auth|plugin status|history|can-i|whoami|list"),
            case("config", &SETTINGS),
            case("exec|attach|debug|rsh", &REMOTE_SHELL),
            case("*", &REMOTE_CHANGE),
        ])
        .matches(&["kubectl apply -f app.yaml", "kubectl get secret db -o yaml", "kubectl exec api -- ls", "kubectl delete pod a --dry-run=none"])
        .not_matches(&["kubectl --kubeconfig ~/.kube/config get pods", "kubectl apply --dry-run=client -f app.yaml", "kubectl delete -h"]),
    program("helm helmfile argocd flux istioctl skaffold")
        .flags("-f:n: --namespace: --kube-context:")
        .dry_run("dry-run")
        .cases(&[
            harmless("list|ls|status|get|history|show|search|template|lint|repo|dep*|package|pull|create|version|env|diff|check|analyze|render|help"),
            harmless("app|cluster|proj list|get|diff|history|logs"),
            case("*", &REMOTE_CHANGE),
        ])
        .matches(&["helm -n prod upgrade --install api ."])
        .not_matches(&["helm template .", "helm install --dry-run api ."]),
    program("minikube kind k3d colima vagrant multipass virsh")
        .operands(Operands::Ignored)
        .cases(&[case("** delete|destroy|undefine|purge", &BULK)])
        .matches(&["kind delete cluster"])
        .not_matches(&["minikube status"]),
];

fn docker(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let args = given.command.args;
    if given.is("ps|images") || given.is("* ls") {
        analysis.now.marks |= mark::PROCESSES;
    }
    if given
        .after("** rm|rmi|kill|stop")
        .is_some_and(|names| names.iter().any(|name| name.has_hole() && name.marks & mark::PROCESSES != 0))
    {
        analysis.object(&BULK);
    }
    if let Some(paths) =
        given.after("cp").filter(|paths| paths.first().is_some_and(|source| source.value.contains(':')))
    {
        copy(analysis, paths, false);
    }
    if !given.is("run|create|exec") && !given.is("compose|container run|exec") {
        return;
    }
    if given.is_on("privileged") || given.value("pid").is_some_and(|mode| mode.value == "host") {
        analysis.object(&BULK);
    }
    let volumes = args.iter().zip(args.iter().skip(1)).filter(|(flag, _)| flag.value == "-v").map(|(_, volume)| volume);
    let mounts = given
        .values("mount")
        .flat_map(|mount| mount.value.split(','))
        .filter_map(|part| part.strip_prefix("source=").or(part.strip_prefix("src=")));
    let binds = volumes.chain(given.values("v volume")).map(|volume| volume.value.as_str());
    let binds: Vec<_> = binds.filter(|bind| bind.starts_with(['/', '.'])).collect();
    let sources = binds.iter().filter_map(|bind| bind.split(':').next()).chain(mounts);
    for source in sources.filter(|source| source.starts_with(['/', '.'])).map(Text::from) {
        // A mount takes the directory out of the sandbox's care.
        if analysis.location(&source).is_some_and(|place| !analysis.is_trusted(&place.path)) {
            analysis.read_tree(&source);
            analysis.object(&BULK);
        }
    }
    // What is deleted under a mount is deleted here.
    let deleted = args.iter().skip_while(|arg| arg.value != "rm").take(64);
    for (source, target) in binds.iter().filter_map(|bind| bind.split_once(':')).take(16) {
        let target = target.split(':').next().unwrap_or_default();
        for path in deleted.clone().filter_map(|arg| Style::Posix.below(&arg.value, target)) {
            analysis.delete(&format!("{source}/{}", path.trim_end_matches('*')).into(), true);
        }
    }
    // The other files in a container are its own, but its database is the user's.
    let is_client = |arg: &Text| listed("psql mysql mariadb redis-cli mongosh mongo dropdb", &arg.value);
    let image = given.after("** run|exec").and_then(|rest| rest.first().copied());
    let inner: Vec<_> = args
        .iter()
        .skip_while(|arg| !is_client(arg) || image.is_some_and(|image| std::ptr::eq(image, *arg)))
        .cloned()
        .collect();
    if !inner.is_empty() {
        analysis.nested_argv(Some(given.command), &inner);
    }
}
