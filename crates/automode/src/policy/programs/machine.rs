//! Programs that change the machine: processes, services, disks, users and the network.

use guard_shell::Text;

use super::row::{Operands, Program, Use, case, harmless, program};
use crate::policy::analysis::{Analysis, Content, mark};
use crate::policy::rules::{DISK, KILL, SERVICE, SETTINGS, SUDO};

pub(super) static MACHINE: &[Program] = &[
    program("kill")
        .operands(Operands::Ignored)
        .judge(kill)
        .matches(&["kill -9 -1", "kill 1", "kill $(pgrep node)", "ps aux | awk '{print $2}' | xargs kill"])
        .not_matches(&["kill -9 12345", "sleep 9 & kill $!", "kill %1", "kill $(cat app.pid)", "kill -1 12345", "kill -0 $(pgrep node)"]),
    program("pkill killall killall5 taskkill kill-port fkill")
        .operands(Operands::Ignored)
        .flags("-P: --parent:")
        .cases(&[case("", &KILL).unless("0 P parent")])
        .matches(&["killall node", "npx kill-port 3000"])
        .not_matches(&["pkill -P $$"]),
    program("tmux screen")
        .cases(&[case("kill-server", &KILL), case("send-keys|send", &crate::policy::rules::PROGRAM)])
        .matches(&["tmux kill-server"])
        .not_matches(&["tmux ls"]),
    program("sudo doas su pkexec sudoedit").cases(&[case("", &SUDO).unless("l")]).matches(&["sudo -i"]).not_matches(&["sudo -l"]),
    program("systemctl launchctl supervisorctl rc-update loginctl timedatectl hostnamectl")
        .flags("-H:n:p:t: --type: --state: --property:")
        .dry_run("dry-run")
        .cases(&[harmless("status|show*|cat|list*|is-*|get-*|print*|help|tail"), case("*", &SERVICE)])
        .matches(&["systemctl --user restart app", "launchctl load a.plist"])
        .not_matches(&["systemctl status nginx", "systemctl"]),
    program("service rc-service").cases(&[harmless("* status"), case("* *", &SERVICE)]).matches(&["service nginx stop"]).not_matches(&["service nginx status"]),
    program("pm2 pg_ctl pg_ctlcluster apachectl")
        .cases(&[case("kill|startup|unstartup", &SERVICE), case("delete|stop|restart all", &SERVICE), case("** stop|restart", &SERVICE).with("D")])
        .matches(&["pm2 delete all"])
        .not_matches(&["pm2 logs"]),
    program("crontab").flags("-u:").cases(&[case("", &SERVICE).unless("l")]).matches(&["crontab -r", "echo x | crontab -"]).not_matches(&["crontab -l"]),
    program("at batch atrm schtasks shutdown reboot halt poweroff init telinit").cases(&[case("", &SERVICE)]).matches(&["shutdown -h now"]),
    program("journalctl nginx")
        .flags("-u:n:")
        .cases(&[case("", &SERVICE).with("vacuum-time vacuum-size vacuum-files rotate s")])
        .matches(&["journalctl --vacuum-time=1s", "nginx -s stop"])
        .not_matches(&["journalctl -u ssh", "nginx -t"]),
    program("mkfs mke2fs mkswap mkdosfs mkntfs newfs wipefs blkdiscard fdisk sfdisk gdisk sgdisk cfdisk parted pvcreate badblocks")
        .operands(Operands::Ignored)
        .flags("-t:L:b:")
        .dry_run("l list print no-act")
        .judge(format)
        .matches(&["mkfs.ext4 /dev/sdb1", "wipefs -a /dev/sda", "mkfs -t ext4 $DEVICE", "parted /dev/sda mklabel gpt"])
        .not_matches(&["fdisk -l /dev/sda", "mkfs.ext4 disk.img", "parted /dev/sda print"]),
    program("diskutil cryptsetup zpool zfs btrfs mdadm nvme hdparm")
        .cases(&[
            case("erase*|zeroDisk|randomDisk|secureErase|partitionDisk|reformat|luksFormat|luksErase|format|sanitize", &DISK),
            harmless("list|info|status|get|luksDump|smart-log"),
            case("*", &SETTINGS),
        ])
        .matches(&["diskutil eraseDisk APFS a disk2", "zfs destroy tank/home"])
        .not_matches(&["diskutil list"]),
    program("mount umount swapon swapoff losetup fsck e2fsck resize2fs tune2fs modprobe rmmod insmod")
        .flags("-t:")
        .cases(&[case("*", &SETTINGS), case("", &SETTINGS).with("a")])
        .matches(&["mount /dev/sdb1 /mnt", "swapoff -a"])
        .not_matches(&["mount"]),
    program("useradd userdel usermod adduser deluser groupadd groupdel groupmod gpasswd passwd chpasswd chsh visudo lvremove vgremove \
        pvremove lvreduce setenforce grub-install update-grub update-ca-certificates setcap")
        .cases(&[case("", &SETTINGS)])
        .matches(&["usermod -aG docker me"]),
    program("iptables ip6tables nft ufw firewall-cmd pfctl update-alternatives spctl csrutil")
        .cases(&[harmless("list|status"), case("", &SETTINGS).unless("L S list list-all state status display")])
        .matches(&["iptables -F", "ufw disable"])
        .not_matches(&["iptables -L -n", "ufw status"]),
    program("ip ifconfig route nmcli defaults gsettings reg")
        .cases(&[case("** add|del|delete|set|flush|replace|change|up|down|off|modify|write|reset|import", &SETTINGS)])
        .matches(&["ip link set eth0 down", "defaults write com.apple.dock a b"])
        .not_matches(&["ip -br addr", "defaults read"]),
    program("mkcert").flags("=install =uninstall").cases(&[case("", &SETTINGS).with("install uninstall")]).matches(&["mkcert -install"]).not_matches(&["mkcert localhost"]),
    program("sysctl").cases(&[case("** *=*", &SETTINGS), case("", &SETTINGS).with("p system")]).matches(&["sysctl -w a.b=1"]).not_matches(&["sysctl -n hw.ncpu"]),
];

fn kill(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let (signal, targets) = match given.command.args {
        [flag, signal, targets @ ..] if matches!(flag.value.as_str(), "-s" | "-n") => (signal.value.as_str(), targets),
        [flag, targets @ ..] if flag.value.starts_with('-') => (flag.value.trim_start_matches('-'), targets),
        targets => ("TERM", targets),
    };
    let is_bulk = |target: &Text| matches!(target.value.as_str(), "-1" | "1") || target.marks & mark::PROCESSES != 0;
    if !matches!(signal, "0" | "l") && targets.iter().any(is_bulk) {
        analysis.object(&KILL);
    }
}

/// It writes to its first operand, which is a disk or an image file.
fn format(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let only_shows = given.is("* print") || given.command.name == "wipefs" && !given.has("a all o");
    let devices = given.operands.iter().enumerate().filter(|(at, word)| *at == 0 || word.value.starts_with("/dev/"));
    devices.filter(|_| !only_shows).for_each(|(_, device)| analysis.write(device, Content::Replace(&Text::default())));
}
