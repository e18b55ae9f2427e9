// What the plug-in uses of Unreal's object system and its Engine and HTTP modules.

#pragma once

#include "Curl.h"
#include "FakeCore.h"

#define UCLASS(...)
#define USTRUCT(...)
#define UENUM(...)
#define UPROPERTY(...)
#define UFUNCTION(...)
#define GENERATED_BODY()
#define EVENMATCH_API
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(Name, Type, Parameter) \
	struct Name { std::function<void(Type)> Bound; void Broadcast(Type Parameter) const { Bound(Parameter); } }

class UObject
{
public:
	virtual ~UObject() { *bExists = false; }

	UObject* FakeOuter = nullptr;
	std::shared_ptr<bool> bExists = std::make_shared<bool>(true);
	std::shared_ptr<int> Holders = std::make_shared<int>();
};

inline std::list<std::unique_ptr<UObject>> GObjects;

template <typename T>
T* NewObject(UObject* Outer = nullptr)
{
	T* const Made = new T();
	Made->FakeOuter = Outer;
	GObjects.emplace_back(Made);
	return Made;
}

/** Frees every object that no TObjectPtr or TStrongObjectPtr holds, so that ASan sees any later use. */
inline void CollectGarbage()
{
	for (std::size_t Before = 0; Before != GObjects.size();)
	{
		Before = GObjects.size();
		GObjects.remove_if([](const auto& Object) { return Object->Holders.use_count() == 1; });
	}
}

template <typename T>
class TObjectPtr
{
public:
	TObjectPtr(T* InObject = nullptr) : Object(InObject), Hold(InObject ? InObject->Holders : nullptr) {}
	T* Get() const { return Object; }
	T* operator->() const { return Object; }
	operator T*() const { return Object; }

private:
	T* Object;
	std::shared_ptr<int> Hold;
};

template <typename T>
class TStrongObjectPtr
{
public:
	explicit TStrongObjectPtr(T* InObject) : Object(InObject) {}
	T* operator->() const { return Object; }

private:
	TObjectPtr<T> Object;
};

template <typename T>
class TWeakObjectPtr
{
public:
	TWeakObjectPtr(T* InObject = nullptr) : Object(InObject), bExists(InObject ? InObject->bExists : nullptr) {}
	bool IsValid() const { return bExists && *bExists; }
	T* Get() const { return IsValid() ? Object : nullptr; }

private:
	T* Object;
	std::shared_ptr<bool> bExists;
};

template <typename T> T* GetMutableDefault() { static T Default; return &Default; }
template <typename T> const T* GetDefault() { return GetMutableDefault<T>(); }

class UDeveloperSettings : public UObject
{
public:
	virtual FName GetCategoryName() const = 0;
};

class UBlueprintAsyncActionBase : public UObject
{
public:
	virtual void Activate() {}
	virtual void SetReadyToDestroy() {}
};

struct FWorldContext { int32 PIEInstance = -1; };
struct FSubsystemCollectionBase {};

class UGameInstance : public UObject
{
public:
	template <typename T> T* GetSubsystem() const { return static_cast<T*>(FakeSubsystem.Get()); }
	const FWorldContext* GetWorldContext() const { return &FakeContext; }
	bool IsDedicatedServerInstance() const { return bFakeIsServer; }

	TObjectPtr<UObject> FakeSubsystem;
	FWorldContext FakeContext;
	bool bFakeIsServer = false;
};

class UGameInstanceSubsystem : public UObject
{
public:
	using Super = UGameInstanceSubsystem;
	virtual void Initialize(FSubsystemCollectionBase&) {}
	virtual void Deinitialize() {}
	UGameInstance* GetGameInstance() const { return static_cast<UGameInstance*>(FakeOuter); }
};

class AActor : public UObject
{
public:
	UGameInstance* GetGameInstance() const { return static_cast<UGameInstance*>(FakeOuter); }
};

struct UGameplayStatics
{
	static UGameInstance* GetGameInstance(const UObject* Context)
	{
		return Context ? static_cast<UGameInstance*>(Context->FakeOuter) : nullptr;
	}
};

template <typename T>
struct TSharedPtr
{
	bool IsValid() const { return Pointer != nullptr; }
	T* operator->() const { return Pointer.get(); }

	std::shared_ptr<T> Pointer;
};

template <typename T>
struct TSharedRef
{
	T* operator->() const { return Pointer.get(); }

	std::shared_ptr<T> Pointer;
};

struct IHttpResponse
{
	int32 GetResponseCode() const { return Given.Status; }
	const TArray<uint8>& GetContent() const { return Content; }
	FString GetHeader(const FString& Name) const { return Name == u"retry-after" ? Widen(Given.RetryAfter) : FString(); }

	Evenmatch::FResponse Given;
	TArray<uint8> Content = BytesOf(Given.Body);
};

struct IHttpRequest;
using FHttpRequestRef = TSharedRef<IHttpRequest>;
using FHttpRequestPtr = TSharedPtr<IHttpRequest>;
using FHttpResponsePtr = TSharedPtr<IHttpResponse>;
inline FCurl GCurl;
/** A request that fails after its status has come still has a response. */
inline bool GFailsAfterStatus = false;

struct FHttpRequestCompleteDelegate
{
	template <typename T> void BindLambda(T Lambda) { Bound = Lambda; }
	std::function<void(FHttpRequestPtr, FHttpResponsePtr, bool)> Bound;
};

struct IHttpRequest
{
	void SetVerb(const FString& Verb) { bIsPost = Verb == u"POST"; }
	void SetURL(const FString& Url) { Asked.Url = Narrow(Url).c_str(); }
	void SetHeader(const FString& Name, const FString& Value) { Asked.Headers[Narrow(Name).c_str()] = Narrow(Value).c_str(); }
	void SetContent(const TArray<uint8>& Bytes) { Asked.Body = TextOf(Bytes); }
	void SetTimeout(float Seconds) { Asked.TimeoutSeconds = Seconds; }
	FHttpRequestCompleteDelegate& OnProcessRequestComplete() { return Complete; }

	bool ProcessRequest()
	{
		// The engine asserts this of a body that is not URL-encoded.
		EXPECT(Asked.Headers.count("Content-Type"));
		const auto Finish = [Bound = Complete.Bound](Evenmatch::FResponse Given)
		{
			const FHttpResponsePtr Response{Given.Status ? std::make_shared<IHttpResponse>(IHttpResponse{Given}) : nullptr};
			Bound({}, Response, Given.Status && !GFailsAfterStatus);
		};
		if (bIsPost) GCurl.Send(Asked, Finish);
		return bIsPost;
	}

	Evenmatch::FRequest Asked;
	FHttpRequestCompleteDelegate Complete;
	bool bIsPost = false;
};

struct FHttpModule
{
	static FHttpModule& Get() { static FHttpModule Module; return Module; }
	FHttpRequestRef CreateRequest() { return {std::make_shared<IHttpRequest>()}; }
};

// Macros of Unreal, Windows and Apple that a unity build puts in front of the core. A use fails to compile.
#define check(...) @
#define checkf(...) @
#define verify(...) @
#define ensure(...) @
#define min(...) @
#define max(...) @
#define PI @
#define IN @
#define OUT @
#define near @
#define far @
#define GetObject @
#define SendMessage @
#define ReadFile @
#define GetMessage @
#define Yield @
#define interface @
#define small @
#define DELTA @
#define nil @
#define Nil @
