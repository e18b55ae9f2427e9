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
		Device = bIsInherited ? Device : NewDevice();
		for (const FJson& Event : State["outbox"].Items())
		{
			Keep(Event);
		}
	}

	std::size_t Count() const { return Events.size(); }
	bool HasResult() const { return Events.size() > Agents.size(); }
	FUtf8 NewId() { return Device + "." + NumberText(NextNumber()); }

	FJson Saved() const
	{
		FJson::FItems Bodies = Mapped(Events, [](const auto& Event) { return Event.second; });
		return FJson::Object({{"device", Device}, {"lastNumber", LastNumber}, {"outbox", std::move(Bodies)}});
	}

	void Add(const char* Kind, const FJson& Event)
	{
		if (bIsInherited && Events.empty())
		{
			Device = NewDevice();
			bIsInherited = false;
		}
		if (!Host.Settings.Url.empty())
		{
			Keep(FJson::Object({{"number", NextNumber()}, {Kind, Event}}));
		}
	}

	/** The oldest events. */
	FJson::FItems Batch()
	{
		FJson::FItems Oldest;
		std::size_t Size = 0;
		for (const auto& [Number, Event] : Events)
		{
			Size += Event.Text().size();
			if (Oldest.size() == BatchSize || Size > BatchBytes)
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

	static FUtf8 NewDevice() { return NumberText(std::random_device()()); }

	double NextNumber() { return LastNumber = Max(std::floor(LastNumber + 1), std::floor(1000 * Host.Clock())); }

	void Keep(const FJson& Event)
	{
		const double Number = Event["number"].Number();
		const FJson Body = Event.Written();
		if (Number <= 0 || Body.Text().size() > BatchBytes)
		{
			return;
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
	bool bIsInherited = !Device.empty();
	double LastNumber;
	double SentNumber = 0;
	std::map<double, FJson> Events;
	std::set<double> Agents;
};
}
