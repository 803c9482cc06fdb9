#include "base/text.hpp"
#include "features/certify/checksums.hpp"
#include "features/certify/verification.hpp"
#include "features/commands.hpp"
#include "results/report/concluding.hpp"
#include "results/report/formats.hpp"
#include "results/report/terminal.hpp"
#include "runner/planning.hpp"

namespace cts {
namespace {

struct CertifyOptions {
  Plan asked = default_plan();
  std::string folder;
  std::string requirements;
  std::vector<std::string> command_line;
  bool resume = false;
};

Manifest manifest_for(const CertifyOptions& options, const Plan& plan, const Installation& installation, int edition) {
  return {
      .version = plan.version,
      .revision = installation.revision(),
      .programs = installation.program_hashes(),
      .seed = plan.seed,
      .command = options.command_line,
      .preloads = libraries_in(plan.preload),
      .node = plan.node,
      .began = plan.began,
      .certificate = {.edition = edition, .requirements = options.requirements, .denials = {"the run has not ended"}}};
}

Fields provenance_of(const Manifest& manifest) {
  Fields fields{{"Revision", manifest.revision},
                {"Command", shell_line(manifest.command)},
                {"Edition", std::to_string(manifest.certificate.edition)},
                {"Required", manifest.certificate.requirements}};
  for (const auto& [path, hash] : manifest.programs) fields.emplace_back(fs::path{path}.filename(), "SHA-256 " + hash);
  return fields;
}

// Runs what is left and seals the bundle, whether or not it earns the certificate.
ExitCode complete(const ResultsFolder& folder, const Plan& plan, const Target& target, const Editions& editions) {
  Manifest manifest = read_manifest(folder.path());
  const Expectations expectations =
      editions.at(manifest.certificate.edition).frozen(target.installation().expectations());
  print_heading(plan, expectations, "judged against the documentation alone, as every certificate is");
  run_plan(plan, expectations, target, folder);
  const Results results = judge_folder(folder, plan, expectations);
  manifest.certificate = assess_journals(folder, manifest, editions, expectations).certificate;
  manifest.granted = manifest.certificate.is_granted();
  print_conclusion(results, expectations.claims, folder.path(), &manifest.certificate);

  Json platform = with_paths(plan.platform);
  platform["format"] = bundle_format;
  write_file(folder.path() / "platform.json", to_document(platform));
  write_results(folder, results, expectations);
  write_file(folder.file(RunFile::page),
             html_report(results, expectations.claims, &manifest.certificate, provenance_of(manifest)));
  write_manifest(folder.path(), manifest);
  write_checksums(folder.path());
  say(fmt::format("Bundle: {} (digest {})\n", folder.path().string(),
                  sha256_of_file(folder.path() / checksums_file_name)),
      Colour::dim);
  return manifest.certificate.code();
}

ExitCode execute(const CertifyOptions& options, const CLI::App& parser) {
  refuse_other_variables(parser);
  const Installation installation;
  const Editions editions{installation.data("required-cases.toml")};
  const ResultsFolder folder{options.folder};
  if (options.resume) {
    if (!fs::exists(folder.path() / manifest_file_name))
      fail("cannot resume: {} has no {}; certify into a new folder", options.folder, manifest_file_name);
    // New checksums would hide whatever has happened to it since.
    if (fs::exists(folder.path() / checksums_file_name))
      fail("cannot resume: {} is finished and sealed; `ipc-cts verify` gives its verdict", options.folder);
    const auto require_same = [&](const Plan& plan) { require_same_target(parser, options.asked, plan); };
    return resume_plan(folder, installation, require_same, [&](const Plan& plan, const Target& target) {
      return complete(folder, plan, target, editions);
    });
  }
  const Requirements checked_early{options.requirements};
  folder.require_unused(or_resume);
  const Target target{installation, target_of(options.asked)};
  const auto keep_alive = target.start_keep_alive();
  const Plan plan = make_plan(options.asked, editions.at(editions.newest()).cases_in(installation.cases()), target);
  const Descriptor lock = folder.lock();
  folder.require_unused();
  folder.begin(plan);
  write_manifest(folder.path(), manifest_for(options, plan, installation, editions.newest()));
  sync_to_disk(folder.path() / manifest_file_name);
  sync_to_disk(folder.path());
  return complete(folder, plan, target, editions);
}

}  // namespace

Subcommand add_certify_command(CLI::App& app, const std::vector<std::string>& command_line) {
  CLI::App& parser = *app.add_subcommand("certify", "Run the required cases into a bundle that others can verify");
  const auto options = std::make_shared<CertifyOptions>();
  options->asked.timeout = certified_timeout;
  options->command_line = command_line;
  add_text(parser, "--out", options->folder, "DIR", "A new folder for the bundle")->required();
  CLI::Option* require =
      add_text(parser, "--require", options->requirements, "LIST", "Deny a machine without these: " + requirement_list);
  parser.add_flag("--resume", options->resume, "Finish the bundle in --out, with the requirements that it began with")
      ->excludes(require);
  add_target(parser, options->asked);
  add_verbose(parser);
  read_variables(parser);
  return {parser, [options, &parser] { return execute(*options, parser); }, AnswerIs::in_files};
}

}  // namespace cts
