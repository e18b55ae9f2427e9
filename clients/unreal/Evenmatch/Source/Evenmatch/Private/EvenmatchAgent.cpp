#include "EvenmatchAgent.h"

#include "Core/EvenmatchCoreGameClient.h"
#include "EvenmatchPlatform.h"

double UEvenmatchAgent::GetTrait(const FString& Name, double DefaultValue) const
{
	return Inner ? Inner->Trait(Evenmatch::ToUtf8(Name), DefaultValue) : DefaultValue;
}

FString UEvenmatchAgent::GetChoice(const FString& Name, const FString& DefaultValue) const
{
	return Inner ? Evenmatch::FromUtf8(Inner->Choice(Evenmatch::ToUtf8(Name), Evenmatch::ToUtf8(DefaultValue))) : DefaultValue;
}

void UEvenmatchAgent::AddStat(const FString& Name, double Amount)
{
	if (Inner)
	{
		Inner->AddStat(Evenmatch::ToUtf8(Name), Amount);
	}
}

void UEvenmatchAgent::SetStat(const FString& Name, double Total)
{
	if (Inner)
	{
		Inner->SetStat(Evenmatch::ToUtf8(Name), Total);
	}
}

void UEvenmatchAgent::Report(EEvenmatchFate Fate)
{
	if (const std::shared_ptr<Evenmatch::FGameClient> Client = Giver.lock())
	{
		Client->Report(Inner, static_cast<Evenmatch::EFate>(Fate));
	}
}
