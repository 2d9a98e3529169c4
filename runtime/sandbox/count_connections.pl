# Runs a command, and counts the connections that it and its descendants make.
#
#   perl count_connections.pl PARENT REPORT CALLS COMMAND...
#
# REPORT becomes a symbolic link whose text is the count, and whether the last connection was a
# curl's that sends one request, as in "1 single". There is none if the kernel does not allow
# counting. CALLS has the numbers that differ between processors.
#
# A seccomp filter makes each connect() and listen() wait until this process has a copy of the
# socket, so no connection is too short to be seen. Only a process itself can install a filter, which
# Deno cannot do for a child. Perl starts about as fast as a shell if it loads no module.

my ($parent, $report, $calls, @command) = @ARGV;
my ($ARCH, $PRCTL, $SECCOMP, $CONNECT, $LISTEN, $GETSOCKOPT) = map { 0 + $_ } split /,/, $calls;
my ($PIDFD_OPEN, $PIDFD_GETFD) = (434, 438);
my ($NOTIF_RECV, $NOTIF_SEND, $CONTINUE) = (0xc0502100, 0xc0182101, 1);
my ($AF_UNIX, $AF_INET, $AF_INET6) = (1, 2, 10);
my ($SOL_SOCKET, $SO_TYPE, $SO_PEERNAME, $SO_DOMAIN, $SOCK_STREAM) = (1, 3, 28, 39, 1);
my ($IPPROTO_TCP, $TCP_INFO, $TCP_CLOSE) = (6, 11, 7);
# Services that only look up names, and rote's broker, whose calls have records of their own.
my $HARMLESS_PATH = qr{^/(var/)?(run/(nscd|systemd)|lib/sss)/|/rote-(stage|flow)-.*/broker\0*\z};
my $DNS_PORT = 53;

my ($count, $kind) = (0, "");
my @pending;    # Sockets that are not connected yet.
my %seen;       # A program may call connect() again to learn how the first call went.
my %own;        # Where the command itself listens.

# The process group ends if rote does. That spares rote a watcher, which costs more than this script.
my ($SET_PDEATHSIG, $SIGHUP) = (1, 1);
$SIG{HUP} = sub { kill KILL => -$$ };
syscall $PRCTL, $SET_PDEATHSIG, $SIGHUP;
exit 1 if getppid != $parent;

my $listener = install_filter();
my $child = fork // die "rote-sandbox: cannot fork: $!\n";
if ($child == 0) {
  exec { $command[0] } @command;
  die "rote-sandbox: cannot start $command[0]: $!\n";
}
close STDIN;
serve() if $listener;
waitpid $child, 0;
my $status = $? & 127 ? 128 + ($? & 127) : $? >> 8;
symlink "$count $kind", $report if $listener;
exit $status;

sub install_filter {
  # A filter needs no_new_privs, under which a setuid bubblewrap would not work.
  return if -u $command[0] || !copy_of($$, 1);
  my ($load, $equals, $give, $allow, $notify) = (0x20, 0x15, 0x06, 0x7fff0000, 0x7fc00000);
  my $filter = pack "(SCCL)*",
    $load, 0, 0, 4,
    $equals, 0, 3, $ARCH,
    $load, 0, 0, 0,
    $equals, 2, 0, $CONNECT,
    $equals, 1, 0, $LISTEN,
    $give, 0, 0, $allow,
    $give, 0, 0, $notify;
  my $program = pack "S x6 P", length($filter) / 8, $filter;
  my ($no_new_privs, $set_filter, $spec_allow, $new_listener, $killable) = (38, 1, 4, 8, 32);
  syscall $PRCTL, $no_new_privs, 1, 0, 0, 0;
  # Linux before 5.19 lacks the flag that keeps a signal from interrupting a call whose notice is read.
  for my $flag ($killable, 0) {
    my $fd = syscall $SECCOMP, $set_filter, $spec_allow | $new_listener | $flag, $program;
    return handle_of($fd) if $fd >= 0;
  }
  return;
}

sub serve {
  my $ended = syscall $PIDFD_OPEN, $child, 0;
  vec(my $watched = "", $ended, 1) = 1;
  vec($watched, fileno $listener, 1) = 1;
  while (1) {
    # The longer timeout is for a signal that comes just before the wait, which Perl would put off.
    my $events = select my $ready = $watched, undef, undef, @pending ? 0.002 : 1;
    @pending = grep { !is_settled($_) } @pending;
    next if $events <= 0;
    return if vec $ready, $ended, 1;
    let_call_through();
  }
}

sub let_call_through {
  ioctl $listener, $NOTIF_RECV, my $notice = "\0" x 80 or return;
  my ($id, $thread, $call, $fd) = unpack "Q L x4 l x12 l", $notice;
  my $socket = copy_of($thread, $fd);
  if (!$socket) {
    $count++ if $call == $CONNECT;
  } elsif ($call == $LISTEN) {
    $own{ place_of(getsockname $socket) } = 1;
  } elsif (is_stream($socket)) {
    my $path = "/proc/$thread/fd/$fd";
    my $name = "socket:[" . (stat $socket)[1] . "]";
    push @pending, [$socket, $path, $name, sends_one_request($thread)] unless $seen{$name}++;
  }
  # While there is a copy, the program's close() would not free its port.
  undef $socket;
  ioctl $listener, $NOTIF_SEND, my $answer = pack "Q q l L", $id, 0, 0, $CONTINUE;
}

# Counts a socket that has connected. A copy keeps a connection open, so it is let go at once.
sub is_settled {
  my ($socket, $path, $name, $is_single) = @{ $_[0] };
  my $is_dropped = (readlink($path) // "") ne $name;
  # TCP_INFO still has the acknowledged bytes of a connection that was reset.
  my $info = getsockopt($socket, $IPPROTO_TCP, $TCP_INFO) // pack "C x127", $TCP_CLOSE;
  my ($state, $acknowledged) = unpack "C x119 Q", $info;
  my $peer = getpeername $socket;
  return $is_dropped && $state == $TCP_CLOSE if !$peer && !$acknowledged;
  $peer ||= former_peer_of($socket);
  ($count, $kind) = ($count + 1, $is_single ? "single" : "any") unless $peer && is_harmless($peer);
  return 1;
}

# One connection can carry a write and then a redirect, a second address or a retry.
sub sends_one_request {
  my ($thread) = @_;
  return 0 if (readlink("/proc/$thread/exe") // "") !~ m{/curl\z};
  open my $words, "<", "/proc/$thread/cmdline" or return 0;
  my @words = split /\0/, join "", <$words>;
  my @addresses = grep { m{^(--url=)?https?://} } @words;
  return 0 if grep { /^(-[A-Za-z]*[LK:]|--(location|follow|config|next|retry))/ } @words;
  return @addresses == 1 && $addresses[0] !~ /\{|\[\w+-/ ? 1 : 0;
}

# Unlike getpeername(), this works after a reset. It must be given the exact size of an address.
sub former_peer_of {
  my ($socket) = @_;
  my $peer = getsockname $socket;
  my $size = pack "i", length $peer;
  my $result = syscall $GETSOCKOPT, fileno $socket, $SOL_SOCKET, $SO_PEERNAME, $peer, $size;
  return $result == 0 ? $peer : undef;
}

# What a server of the command's own does is counted by itself.
sub is_harmless {
  my ($peer) = @_;
  my $place = place_of($peer);
  return $own{$place} || $place =~ $HARMLESS_PATH if $place =~ /\D/;
  my $address = unpack unpack("S", $peer) == $AF_INET ? "x4 a4" : "x8 a16", $peer;
  my $is_loopback = $address =~ /^(\x7f...|\0{15}\x01|\0{10}\xff\xff\x7f...)\z/s;
  return $place == $DNS_PORT || $is_loopback && $own{$place};
}

# The path of a Unix socket, or the port of another.
sub place_of {
  my ($address) = @_;
  return unpack("S", $address) == $AF_UNIX ? "" . substr $address, 2 : unpack "x2 n", $address;
}

sub is_stream {
  my ($socket) = @_;
  my ($type, $family) =
    map { unpack "i", getsockopt($socket, $SOL_SOCKET, $_) // "\0" x 4 } $SO_TYPE, $SO_DOMAIN;
  return $type == $SOCK_STREAM && grep { $_ == $family } $AF_UNIX, $AF_INET, $AF_INET6;
}

sub copy_of {
  my ($thread, $fd) = @_;
  open my $status, "<", "/proc/$thread/status" or return;
  my ($pid) = map { /^Tgid:\s*(\d+)/ } <$status>;
  my $process = handle_of(syscall $PIDFD_OPEN, 0 + $pid, 0) or return;
  return handle_of(syscall $PIDFD_GETFD, fileno $process, $fd, 0);
}

# The descriptor is closed with the handle.
sub handle_of {
  my ($fd) = @_;
  return if $fd < 0;
  open my $handle, "<&=", $fd or return;
  return $handle;
}
