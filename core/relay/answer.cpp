#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "relay/ends.hpp"
#include "relay/mirror.hpp"

namespace drudge::relay {
namespace {
using namespace std::chrono_literals;

// Less than the host gives its own end, so that the last of the output arrives.
constexpr auto time_to_exit = 1500ms;

// Whoever holds this lock has a command, and lets go only when all of its processes have ended.
void take_over() {
  constexpr int polite_turns = 1000;
  const int file = open("link.lock", O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  for (int turn = 0;; ++turn, poll(nullptr, 0, 5)) {
    struct flock lock{.l_type = F_WRLCK};
    if (fcntl(file, F_SETLK, &lock) == 0) return;
    if (fcntl(file, F_GETLK, &lock) != 0) die("lock the link");
    if (lock.l_pid > 0) kill(lock.l_pid, turn < polite_turns ? SIGTERM : SIGKILL);
  }
}

class Attendant {
 public:
  void run() {
    while (!is_dismissed_ || (command_ != 0 && !code_)) {
      for (const Frame& frame : link_.turn(signals_)) obey(frame);
      for (signalfd_siginfo info{}; read(signals_, &info, sizeof info) > 0;)
        is_dismissed_ = is_dismissed_ || info.ssi_signo == SIGTERM || info.ssi_signo == SIGHUP;
      is_dismissed_ = is_dismissed_ || link_.has_dropped();
      if (is_dismissed_) end();
      if (command_ != 0 && !is_reported_) look_after();
    }
  }

 private:
  void obey(const Frame& frame) {
    const std::string& bytes = frame.bytes;
    if (frame.kind == Kind::mirror)
      mirrors_.add(bytes.substr(2), static_cast<Sends>(bytes.at(0)), static_cast<Sends>(bytes.at(1)));
    if (frame.kind == Kind::file && !mirrors_.receive(bytes))
      link_.send(Kind::errors, "cannot write a file that was sent to the sandbox\n");
    if (frame.kind == Kind::variable) variables_.push_back(bytes);
    if (frame.kind == Kind::start) start(bytes);
    if (frame.kind != Kind::signal || command_ == 0 || code_) return;
    bytes == "end" ? end() : void(kill(-command_, bytes == "hold" ? SIGSTOP : SIGCONT));
  }

  void start(std::string_view fields) {
    command_ = fork();
    if (command_ < 0) die("start a process");
    if (command_ != 0) {
      for (const int fd : {in_[0], out_[1], err_[1]}) close(fd);
      return;
    }
    setsid();
    block_signals({});
    dup2(in_[0], STDIN_FILENO);
    dup2(out_[1], STDOUT_FILENO);
    dup2(err_[1], STDERR_FILENO);
    const std::string cwd = next_field(fields);
    if (fchdir(open_folder(cwd)) != 0) die("enter " + cwd);
    for (std::string& variable : variables_) putenv(variable.data());
    unpack_variables();
    std::vector<std::string> words;
    while (!fields.empty()) words.push_back(next_field(fields));
    std::vector<char*> argv(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
    become(argv);
  }

  void end() {
    if (command_ == 0 || code_ || kill_at_) return;
    kill(-command_, SIGTERM);
    kill(-command_, SIGCONT);
    kill_at_ = Clock::now() + time_to_exit;
  }

  void look_after() {
    if (!code_ && kill_at_ && Clock::now() > *kill_at_) kill(-command_, SIGKILL);
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == command_) code_ = exit_code_of(status);
    }
    if (!code_) return mirrors_.keep_up(link_);
    end_descendants();
    if (link_.is_carrying()) return;
    mirrors_.send_changes(link_);
    // A command that another link has ended did not end by itself, and its host must not think so.
    if (!is_dismissed_) link_.send(Kind::exit, std::to_string(*code_));
    is_reported_ = true;
  }

  // Input may come right behind the frame that starts the command.
  Link new_link() const {
    Link link{STDIN_FILENO, STDOUT_FILENO};
    link.deliver(Kind::input, in_[1]);
    link.carry(out_[0], Kind::output);
    link.carry(err_[0], Kind::errors);
    return link;
  }

  int signals_ = block_signals({SIGCHLD, SIGTERM, SIGHUP, SIGPIPE}, Reading::never_waits);
  std::array<int, 2> in_ = new_pipe();
  std::array<int, 2> out_ = new_pipe();
  std::array<int, 2> err_ = new_pipe();
  Link link_ = new_link();
  Mirrors mirrors_;
  std::vector<std::string> variables_;
  pid_t command_ = 0;
  std::optional<Clock::time_point> kill_at_;
  std::optional<int> code_;
  bool is_reported_ = false;
  bool is_dismissed_ = false;
};

}  // namespace

// A backend kills the process that it started when its stream ends, and that one alone. So there are two,
// both subreapers, and each ends the command when the other dies.
int answer() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t attendant = fork();
  if (attendant < 0) die("start a process");
  if (attendant == 0) {
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    take_over();
    Attendant{}.run();
  } else {
    waitpid(attendant, nullptr, 0);
  }
  end_descendants();
  return 0;
}

}  // namespace drudge::relay
