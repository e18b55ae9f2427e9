#include "EvenmatchEncounter.h"

#include "Core/EvenmatchCoreEncounter.h"
#include "EvenmatchPlatform.h"
#include "UObject/Package.h"

double UEvenmatchEncounter::GetKnob(const FString& Name, double DefaultValue) const
{
	return Inner ? Inner->Knob(Evenmatch::ToUtf8(Name), DefaultValue) : DefaultValue;
}

UEvenmatchBrain* UEvenmatchEncounter::NewBrain(bool bForAlly, int32 Seed)
{
	const Evenmatch::FJson Rung = !Inner ? Evenmatch::FJson() : bForAlly ? Inner->Ally : Inner->Opponent;
	if (!Rung.HasFields())
	{
		return nullptr;
	}
	UEvenmatchBrain* const Brain = NewObject<UEvenmatchBrain>();
	Brain->RungIndex = static_cast<int32>(Evenmatch::Clip(Rung["rung"]["index"].Number(), 0, 1e9));
	Brain->RungCount = static_cast<int32>(Evenmatch::Clip(Rung["rung"]["rungCount"].Number(), 0, 1e9));
	Brain->RungName = Evenmatch::FromUtf8(Rung["rung"]["name"].Text());
	Brain->Inner = [Rung, State = uint32{0}, Chance = Evenmatch::FChance(Seed)](uint32 Sensors) mutable
	{
		return Evenmatch::StepBrain(Rung["brain"], State, Sensors, [&Chance] { return Chance.Uniform(); });
	};
	return Brain;
}

int32 UEvenmatchBrain::Step(int32 Sensors)
{
	return Inner ? static_cast<int32>(Inner(static_cast<uint32>(Sensors))) : 0;
}
