// Blocking stream sockets. Failures throw OutsideFailure.
#pragma once

#include "util/endpoint.hpp"
#include "util/files.hpp"
#include "util/time.hpp"

namespace drudge {

// A Unix socket in the place of any that is there. The path may be of any length.
Fd listen_at(const fs::path& path);
// Empty once the listener has been shut down.
Fd accept_from(const Fd& listener);

// `remote` leaves out the addresses of this machine and of its link, such as a cloud's metadata service.
enum class Addresses { any, remote };
Fd connect_to(const Endpoint& endpoint, Addresses addresses, Duration patience);

// How long a read or a write may wait; 0 is for ever.
void set_patience(const Fd& socket, Duration patience);
// Copies until `from` ends, and then ends what `to` is sent.
void pour(const Fd& from, const Fd& to);

}  // namespace drudge
