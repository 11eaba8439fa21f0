#include "forge/effects.hpp"

#include "ledger/forge_links.hpp"
#include "model/forge_text.hpp"
#include "util/crypto.hpp"

namespace drudge {
namespace {

// A request whose sender has died may still be on its way.
constexpr Duration time_to_arrive = 2s;

void store(Ledger& ledger, Effect& effect, EffectState state) {
  Transaction transaction{ledger};
  effect.state = state;
  if (state == EffectState::sent) effect.sent_at = transaction.time();
  save_effect(transaction, effect);
  transaction.commit();
}

}  // namespace

std::string carry_out(Ledger& ledger, const std::string& key, const Deed& deed) {
  Effect effect = find_effect(ledger, key).value_or(Effect{key});
  if (effect.state == EffectState::published) return effect.result;
  std::optional<std::string> result = effect.state == EffectState::sent ? deed.ask() : std::nullopt;
  if (!result) {
    if (const Instant safe = effect.sent_at + time_to_arrive;
        effect.state == EffectState::sent && now() < safe && now() >= effect.sent_at) {
      throw ForgeFailure{{forge::TroubleKind::unavailable,
                          "the forge gave no answer to a write, which it may still carry out", safe}};
    }
    store(ledger, effect, EffectState::sent);
    try {
      result = deed.send();
    } catch (const ForgeFailure& failure) {
      if (failure.trouble.kind != forge::TroubleKind::unavailable)
        store(ledger, effect, EffectState::pending);
      throw;
    }
  }
  effect.result = std::move(*result);
  store(ledger, effect, EffectState::published);
  return effect.result;
}

std::string marker_for(const Ledger& ledger, const std::string& key) {
  return fmt::format("{} {} {}", key.substr(0, key.find(':')), installation_id(ledger),
                     sha256(key).substr(0, 16));
}

std::string comment_once(Ledger& ledger, Connection& forge, forge::On on, int number, const std::string& key,
                         const std::string& text) {
  const std::string words = marker_for(ledger, key);
  return carry_out(
      ledger, key,
      {[&] { return forge.api().create_comment(on, number, marked(text, words, forge.longest_text())); },
       [&]() -> std::optional<std::string> {
         for (const forge::Comment& comment : forge.api().comments(on, number)) {
           if (forge.own_marker(comment) == words) return comment.id;
         }
         return std::nullopt;
       }});
}

}  // namespace drudge
