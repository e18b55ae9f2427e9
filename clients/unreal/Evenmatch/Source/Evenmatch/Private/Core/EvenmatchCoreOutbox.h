// What has happened, numbered and kept until the service has acknowledged it.

#pragma once

#include "EvenmatchCoreHost.h"

namespace Evenmatch
{
class FOutbox
{
public:
	static constexpr std::size_t BatchSize = 128;

	FOutbox(const FHost& InHost, const FJson& State)
		: Device(State["device"].Text()), Host(InHost), LastNumber(State["lastNumber"].Number())
	{
		Device = Device.empty() ? NewName() : Device;
		for (const FJson& Event : State["outbox"].Items())
		{
			Keep(Event);
		}
	}

	std::size_t Count() const { return Events.size(); }
	bool HasResult() const { return Events.size() > Agents.size(); }
	FUtf8 NewId() { return Run + "." + NumberText(NextNumber()); }

	FJson Saved() const
	{
		FJson::FItems Bodies = Mapped(Events, [](const auto& Event) { return Event.second; });
		return FJson::Object({{"device", Device}, {"lastNumber", LastNumber}, {"outbox", std::move(Bodies)}});
	}

	void Add(const char* Kind, const FJson& Event)
	{
		if (!Host.Settings.Url.empty())
		{
			Keep(FJson::Object({{"number", NextNumber()}, {"run", Run}, {Kind, Event}}));
		}
	}

	/** The oldest events. */
	FJson::FItems Batch()
	{
		FJson::FItems Oldest;
		std::set<FUtf8> Runs;
		std::size_t Size = 0;
		for (const auto& [Number, Event] : Events)
		{
			Size += Event.Text().size();
			Runs.insert(Event["run"].Text());
			if (Oldest.size() == BatchSize || Size > BatchBytes || Runs.size() > BatchRuns)
			{
				break;
			}
			Oldest.push_back(Event);
			SentNumber = Number;
		}
		return Oldest;
	}

	void Acknowledge(double Number)
	{
		Events.erase(Events.begin(), Events.upper_bound(Min(Number, SentNumber)));
		Agents.erase(Agents.begin(), Agents.upper_bound(Min(Number, SentNumber)));
	}

	FUtf8 Device;

private:
	static constexpr std::size_t MostEvents = 8192;
	static constexpr std::size_t BatchBytes = 40000;
	static constexpr std::size_t BatchRuns = 8;

	static FUtf8 NewName() { return NumberText(std::random_device()()); }

	double NextNumber() { return LastNumber = Max(std::floor(LastNumber + 1), std::floor(1000 * Host.Clock())); }

	void Keep(const FJson& Event)
	{
		const double Number = Event["number"].Number();
		const FJson Body = Event.Written({{"run", Event["run"]}});
		if (Body.Text().size() > BatchBytes)
		{
			return Host.Log->Once("large event", "an event is too large to send, and is dropped. Shorten its names or stats.");
		}
		Events[Number] = Body;
		LastNumber = Max(LastNumber, Number);
		if (Event.Has("agent"))
		{
			Agents.insert(Number);
		}
		if (Events.size() > MostEvents)
		{
			Events.erase(Agents.empty() ? Events.begin()->first : Agents.extract(Agents.begin()).value());
		}
	}

	const FHost& Host;
	/** A saved state may be copied to a second machine, so each run's events count apart. */
	const FUtf8 Run = NewName();
	double LastNumber;
	double SentNumber = 0;
	std::map<double, FJson> Events;
	std::set<double> Agents;
};
}
