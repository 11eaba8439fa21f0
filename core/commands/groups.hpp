// Each file of commands adds its own to the table.
#pragma once

#include <array>

#include "commands/command.hpp"

namespace drudge {

void add_init(Commands& commands);
void add_running(Commands& commands);
void add_work(Commands& commands);
void add_logs(Commands& commands);
void add_tray(Commands& commands);
void add_status(Commands& commands);
void add_tickets(Commands& commands);
void add_listing(Commands& commands);
void add_inspecting(Commands& commands);
void add_deciding(Commands& commands);
void add_passes(Commands& commands);
void add_controlling(Commands& commands);
void add_holding(Commands& commands);
void add_forges(Commands& commands);
void add_pulls(Commands& commands);
void add_releases(Commands& commands);
void add_deployments(Commands& commands);
void add_leases(Commands& commands);
void add_audit(Commands& commands);
void add_packets(Commands& commands);
void add_planning(Commands& commands);
void add_routing(Commands& commands);
void add_exporting(Commands& commands);
void add_importing(Commands& commands);
void add_schemas(Commands& commands);
void add_cost(Commands& commands);
void add_analytics(Commands& commands);
void add_prompts(Commands& commands);
void add_adrs(Commands& commands);
void add_hooks(Commands& commands);
void add_notifying(Commands& commands);
void add_topology(Commands& commands);
void add_drudgers(Commands& commands);
void add_sandboxes(Commands& commands);
void add_login(Commands& commands);
void add_projects(Commands& commands);
void add_settings(Commands& commands);
void add_configuring(Commands& commands);
void add_config_export(Commands& commands);
void add_config_import(Commands& commands);
void add_plugins(Commands& commands);
void add_backups(Commands& commands);
void add_doctor(Commands& commands);
void add_demo(Commands& commands);

// clang-format off
inline constexpr std::array groups{
    add_init,
    add_running,
    add_work,
    add_status,
    add_logs,
    add_tray,
    add_tickets,
    add_listing,
    add_inspecting,
    add_deciding,
    add_passes,
    add_controlling,
    add_holding,
    add_forges,
    add_pulls,
    add_releases,
    add_deployments,
    add_leases,
    add_audit,
    add_packets,
    add_planning,
    add_routing,
    add_exporting,
    add_importing,
    add_schemas,
    add_cost,
    add_analytics,
    add_prompts,
    add_adrs,
    add_hooks,
    add_notifying,
    add_topology,
    add_drudgers,
    add_sandboxes,
    add_login,
    add_projects,
    add_settings,
    add_configuring,
    add_config_export,
    add_config_import,
    add_plugins,
    add_backups,
    add_doctor,
    add_demo,
};
// clang-format on

}  // namespace drudge
