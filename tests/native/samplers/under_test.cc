#include "under_test.h"

#include "plan_words.h"

namespace {

reference::Halving halving_of(const PlanWords &plan, const std::string &key) {
    return {plan.number(key + ".strings"), plan.number(key + ".steps")};
}

sampler_facts facts_named(const bundle_api &api, const std::string &name) {
    for (const sampler_facts &facts : samplers_of(api)) {
        if (facts.name == name) {
            return facts;
        }
    }
    throw std::invalid_argument("no sampler is named " + name);
}

}  // namespace

reference::Sampler parameters_of(const sampler_facts &facts) {
    const PlanWords plan(facts.plan);
    reference::Sampler sampler;
    sampler.method = plan.text("method");
    sampler.standard = plan.text("standard");
    sampler.output = plan.text("output");
    sampler.prf = plan.text("seeding.prf");
    sampler.length = plan.number("length");
    sampler.weight = plan.number("weight");
    sampler.secret_seed = plan.flag("secret_seed");
    if (plan.has("plus")) {
        sampler.plus = plan.number("plus");
    }
    sampler.bound = plan.number("bound");
    sampler.coefficient_form = plan.text("form") == "coefficient";
    sampler.compare_bits = plan.number("compare.0");
    sampler.compare_threshold = plan.number("compare.1");
    sampler.halving = halving_of(plan, "halving");
    sampler.sign_halving = halving_of(plan, "sign_halving");
    sampler.q = plan.number("q");
    if (sampler.standard.empty() && sampler.q != 0) {
        sampler.candidate_bits = plan.number("draw.bits");
        sampler.reduce = plan.flag("reduce");
    } else if (sampler.standard.empty() && plan.has("draw.limit")) {
        sampler.widen = plan.number("draw.limit") / sampler.length;
    }
    return sampler;
}

std::vector<sampler_facts> samplers_of(const bundle_api &api) {
    std::vector<sampler_facts> samplers;
    for (const sampler_facts *facts = api.samplers; facts->name != nullptr; ++facts) {
        samplers.push_back(*facts);
    }
    return samplers;
}

std::vector<std::string> sampler_functions(const bundle_api &api) {
    std::vector<std::string> names;
    for (const sampler_facts &facts : samplers_of(api)) {
        const std::string name = facts.name;
        names.insert(names.end(), {"system_rng", "sample_" + name, "sample_" + name + "_seeded"});
        if (parameters_of(facts).q != 0) {
            names.push_back(name + "_parse");
        } else {
            names.insert(names.end(), {name + "_indices_to_bits", name + "_bits_to_indices"});
        }
    }
    return names;
}

SamplerUnderTest::SamplerUnderTest(const Module &module, const std::string &name)
    : api(module.api()),
      facts(facts_named(api, name)),
      parameters(parameters_of(facts)),
      sample(module.function<signature::Sample>("sample_" + name)),
      sample_seeded(module.function<signature::SampleSeeded>("sample_" + name + "_seeded")) {
    if (parameters.q != 0) {
        parse = module.function<signature::Parse>(name + "_parse");
    } else {
        indices_to_bits = module.function<signature::Convert>(name + "_indices_to_bits");
        bits_to_indices = module.function<signature::Convert>(name + "_bits_to_indices");
    }
}
