// Runs the brains of a ladder's rungs. docs/reference/ladders.md gives the rules.

#pragma once

#include "EvenmatchCoreJson.h"

namespace Evenmatch
{
inline bool IsSoundGate(const FJson& Gate)
{
	const auto IsNoBit = [](const FJson& Wire) { return Wire.Number(-1) < 0 || Wire.Number() >= 32; };
	const auto AreSound = [&](const FJson::FItems& Wires) { return !Wires.empty() && Wires.size() <= 4 && !AnyOf(Wires, IsNoBit); };
	const FJson::FItems &Inputs = Gate["inputs"].Items(), &Outputs = Gate["outputs"].Items(), &Weights = Gate["weights"].Items();
	return AreSound(Inputs) && AreSound(Outputs) && Weights.size() == std::size_t{1} << (Inputs.size() + Outputs.size());
}

inline bool HasSoundBrain(const FJson& Rung)
{
	const double Sensors = Rung["brain"]["sensorCount"].Number(), Motors = Rung["brain"]["motorCount"].Number();
	const FJson::FItems& Gates = Rung["brain"]["gates"].Items();
	return Motors >= 1 && Motors <= 16 && Sensors >= 0 && Sensors + Motors <= 32 && !AnyOf(Gates, std::not_fn(IsSoundGate));
}

/** Returns a sound brain's action. A state starts at 0, sensor n is bit n, and Draw gives numbers in [0, 1). */
inline std::uint32_t StepBrain(const FJson& Brain, std::uint32_t& State, std::uint32_t Sensors, const std::function<double()>& Draw)
{
	const auto Bit = [](const FJson& Number) { return static_cast<int>(Number.Number()); };
	const std::uint32_t Mask = (1u << Bit(Brain["sensorCount"])) - 1, Old = (State & ~Mask) | (Sensors & Mask);
	State = 0;
	for (const FJson& Gate : Brain["gates"].Items())
	{
		std::ptrdiff_t Row = 0;
		for (const FJson& Input : Gate["inputs"].Items())
		{
			Row = Row << 1 | (Old >> Bit(Input) & 1);
		}
		const FJson::FItems& Outputs = Gate["outputs"].Items();
		const int Width = 1 << Outputs.size();
		const auto Weights = Gate["weights"].Items().begin() + Row * Width;
		double Totals[16], Total = 0;
		std::transform(Weights, Weights + Width, Totals, [&](const FJson& Weight) { return Total += Weight.Number(); });
		const auto Column = std::upper_bound(Totals, Totals + Width, Draw() * Total) - Totals;
		for (std::size_t Place = 0; Place < Outputs.size(); ++Place)
		{
			State |= static_cast<std::uint32_t>(Column >> Place & 1) << Bit(Outputs[Place]);
		}
	}
	return Draw() < Brain["skipChance"].Number() ? 0 : State >> (32 - Bit(Brain["motorCount"]));
}
}
