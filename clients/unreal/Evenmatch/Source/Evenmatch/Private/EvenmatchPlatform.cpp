#include "EvenmatchPlatform.h"

#include "GenericPlatform/GenericPlatformFile.h"
#include "HAL/PlatformFileManager.h"
#include "HttpModule.h"
#include "Interfaces/IHttpRequest.h"
#include "Interfaces/IHttpResponse.h"
#include "Misc/FileHelper.h"
#include "Misc/Paths.h"
#include "Modules/ModuleManager.h"
#include <chrono>

IMPLEMENT_MODULE(FDefaultModuleImpl, Evenmatch)
DEFINE_LOG_CATEGORY(LogEvenmatch);

namespace Evenmatch
{
static TArray<uint8> TextToByteArray(const FUtf8& Text)
{
	return TArray<uint8>(reinterpret_cast<const uint8*>(Text.data()), static_cast<int32>(Text.size()));
}

static FUtf8 ByteArrayToText(const TArray<uint8>& Bytes)
{
	return FUtf8(std::string_view(reinterpret_cast<const char*>(Bytes.GetData()), static_cast<std::size_t>(Bytes.Num())));
}

FUtf8 ToUtf8(const FString& Text)
{
	const FTCHARToUTF8 Converted(*Text);
	return FUtf8(reinterpret_cast<const char*>(Converted.Get()), static_cast<std::size_t>(Converted.Length()));
}

FString FromUtf8(const FUtf8& Text)
{
	return FString(UTF8_TO_TCHAR(Text.c_str()));
}

void WriteToOutputLog(const FUtf8& Line)
{
	UE_LOG(LogEvenmatch, Warning, TEXT("%s"), *FromUtf8(Line));
}

/** The engine keeps connections, and may have several requests in flight. */
static void SendOverHttp(const FRequest& Request, FOnResponse Done)
{
	constexpr int32 MostResponseBytes = 16 << 20;
	const FHttpRequestRef Http = FHttpModule::Get().CreateRequest();
	Http->SetVerb(TEXT("POST"));
	Http->SetURL(FromUtf8(Request.Url));
	for (const auto& Header : Request.Headers)
	{
		Http->SetHeader(FromUtf8(Header.first), FromUtf8(Header.second));
	}
	Http->SetContent(TextToByteArray(Request.Body));
	Http->SetTimeout(static_cast<float>(Request.TimeoutSeconds));
	// The HTTP manager owns the request until it ends, and this holds no object. So a closed client's
	// last requests still leave, and their answers go nowhere.
	Http->OnProcessRequestComplete().BindLambda(
		[Finish = std::move(Done)](FHttpRequestPtr, FHttpResponsePtr Response, bool bWasAnswered)
		{
			if (!bWasAnswered || !Response.IsValid())
			{
				return Finish({});
			}
			const TArray<uint8>& Body = Response->GetContent();
			Finish({Response->GetResponseCode(), Body.Num() <= MostResponseBytes ? ByteArrayToText(Body) : FUtf8(),
				ToUtf8(Response->GetHeader(TEXT("Retry-After")))});
		});
	Http->ProcessRequest();
}

bool ReadWholeFile(const FString& Path, FUtf8& OutText)
{
	TArray<uint8> Bytes;
	const bool bSucceeded = !FPaths::FileExists(Path) || FFileHelper::LoadFileToArray(Bytes, *Path);
	OutText = ByteArrayToText(Bytes);
	return bSucceeded;
}

// The engine has no portable rename that replaces a file. The old one is deleted only once the new
// one is whole, and Load finishes a move that a crash cut short.
class FFileStorage final : public IStorage
{
public:
	explicit FFileStorage(const FString& InPath) : Path(InPath), NewPath(InPath + TEXT(".new")) {}

	virtual bool Load(FUtf8& OutText) override
	{
		const bool bWasCutShort = !Files.FileExists(*Path) && Files.FileExists(*NewPath);
		return (!bWasCutShort || Files.MoveFile(*Path, *NewPath)) && ReadWholeFile(Path, OutText);
	}

	virtual bool Save(const FUtf8& Text) override
	{
		return FFileHelper::SaveArrayToFile(TextToByteArray(Text), *NewPath)
			&& (!Files.FileExists(*Path) || Files.DeleteFile(*Path))
			&& Files.MoveFile(*Path, *NewPath);
	}

	virtual FUtf8 Describe() const override { return ToUtf8(Path); }

private:
	IPlatformFile& Files = FPlatformFileManager::Get().GetPlatformFile();
	FString Path;
	FString NewPath;
};

FHost EngineHost(const FSettings& Settings, const FString& StatePath)
{
	const auto Clock = [] { return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count(); };
	return {Settings, StatePath.IsEmpty() ? nullptr : std::make_unique<FFileStorage>(StatePath), &SendOverHttp, std::make_shared<FLog>(&WriteToOutputLog), Clock};
}
}
